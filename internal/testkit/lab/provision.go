//go:build freebsd

package lab

import _ "embed" // The script is a file of its own, so that it can be run by hand.

// ProvisionScript sets up subscribers with the stock tools, or prints them as a subscriber file. Its first lines say how.
//
//go:embed provision.sh
var ProvisionScript string
