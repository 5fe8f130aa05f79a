package stock

import (
	"net/netip"
	"strconv"
	"strings"
)

// address returns the address of the host argument, with its zone if it has one.
func (r *Request) address(names Names) (netip.Addr, bool) {
	if r.Program == ARP {
		if ip, ok := inetAddr(r.host); ok {
			return ip, true
		}
	}
	if ip, err := netip.ParseAddr(r.host); err == nil {
		return ip, ip.Is6() == (r.Program == NDP)
	}
	return names.Forward(r.host, r.Program == NDP)
}

// inetAddr reads what inet_addr(3) does: one to four numbers in any C base, of
// which the last fills the bytes that are left.
func inetAddr(text string) (netip.Addr, bool) {
	parts := strings.Split(text, ".")
	if len(parts) > 4 || strings.ContainsAny(text, "_oO") {
		return netip.Addr{}, false
	}
	var value uint64
	for i, part := range parts {
		bits := 8
		if i == len(parts)-1 {
			bits = 32 - 8*i
		}
		number, err := strconv.ParseUint(part, 0, bits)
		if err != nil {
			return netip.Addr{}, false
		}
		value = value<<bits | number
	}
	return netip.AddrFrom4([4]byte{byte(value >> 24), byte(value >> 16), byte(value >> 8), byte(value)}), true
}
