package join

import (
	"iter"
	"net/netip"

	"github.com/ngarp/ngarp/parse"
)

// Probe is what came of asking a line for one address, by ARP or neighbor solicitation.
type Probe struct {
	IP netip.Addr
	// MAC is who answered, and is empty if nobody did.
	MAC parse.MAC
	// Lost says that the answer reached the trunk, and not the subscriber's interface.
	Lost bool
}

// CARP is an address of the router that it shares with another by CARP.
type CARP struct {
	IP   netip.Addr `json:"ip"`
	VHID uint8      `json:"vhid"`
	// State is "master", "backup" or "init", or is empty if it could not be read.
	State CARPState `json:"state"`
}

// CARPState is the state of a CARP virtual host. Only the master may use its addresses.
type CARPState string

// These are the states.
const (
	CARPInit   CARPState = "init"
	CARPBackup CARPState = "backup"
	CARPMaster CARPState = "master"
)

// virtualPrefix starts the MACs of CARP and VRRP. The next byte is 1, or 2 for IPv6 in VRRP, and the last is the vhid.
const virtualPrefix = "\x00\x00\x5e\x00"

// MAC returns the MAC that the master sends from.
func (c CARP) MAC() parse.MAC { return append(parse.MAC(virtualPrefix), 1, c.VHID) }

// IsVirtual reports whether a MAC belongs to CARP or VRRP. It is then some routers', and no customer's.
func IsVirtual(mac parse.MAC) bool {
	return len(mac) == parse.EthernetMACSize && string(mac[:len(virtualPrefix)]) == virtualPrefix && (mac[4] == 1 || mac[4] == 2)
}

// FarEnds yields the other host address of each /30 and /31 that the interface has.
func (i *Interface) FarEnds() iter.Seq[netip.Addr] {
	const twoHosts, twoAddresses = 30, 31
	return func(yield func(netip.Addr) bool) {
		for own := range i.Addresses() {
			ip, bits := own.Prefix.Addr(), own.Prefix.Bits()
			if !ip.Is4() || bits != twoHosts && bits != twoAddresses {
				continue
			}
			far := ip.As4()
			far[3] ^= 1<<(ip.BitLen()-bits) - 1
			if !yield(netip.AddrFrom4(far)) {
				return
			}
		}
	}
}
