// Package parse decodes the bytes of FreeBSD's routing socket and netlink.
//
// It is pure: the kernel's ABI is a value, so a dump from any FreeBSD machine
// reads the same on any host. A [Scanner] or [NetlinkScanner] steps through a
// dump without allocating. Byte slices in the records point into the dump.
package parse

import "encoding/binary"

// Every architecture that FreeBSD routers run on is little-endian.
var le = binary.LittleEndian
