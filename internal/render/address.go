package render

import "net/netip"

// AppendIP appends the same text as [netip.Addr.AppendTo], but is faster for IPv4.
// That matters because addresses are most of what a listing formats.
func AppendIP(b []byte, ip netip.Addr) []byte {
	if !ip.Is4() {
		return ip.AppendTo(b)
	}
	for _, n := range ip.As4() {
		switch {
		case n >= 100:
			b = append(b, '0'+n/100, '0'+n/10%10, '0'+n%10, '.')
		case n >= 10:
			b = append(b, '0'+n/10, '0'+n%10, '.')
		default:
			b = append(b, '0'+n, '.')
		}
	}
	return b[:len(b)-1]
}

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
