package render

import "net/netip"

// IPv4Width returns the length of an IPv4 address's text without formatting it.
// For any other address it returns a negative number, as [Column.Width] allows.
func IPv4Width(ip netip.Addr) int {
	if !ip.Is4() {
		return -1
	}
	width := len("0.0.0.0")
	for _, n := range ip.As4() {
		// An octet has a second digit from 10 on, and a third from 100 on.
		width += min(int(n/10), 1) + min(int(n/100), 1)
	}
	return width
}
