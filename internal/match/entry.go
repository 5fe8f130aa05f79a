package match

import (
	"cmp"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// MayName reports whether some key is an entry's address or whole MAC, or a prefix that holds
// the address. It needs no interface, and so passes over the zones of addresses.
func (x *Keys) MayName(ip netip.Addr, mac parse.MAC) bool {
	// A lookup of one address is the usual case, and a comparison costs far less than a hash.
	if len(x.keys) == 1 && x.keys[0].Address.IsValid() {
		return ip == x.keys[0].Address
	}
	return x.addresses[ip] != nil || x.namesOtherwise(ip, mac)
}

// Names is [Keys.MayName] with the zones.
func (x *Keys) Names(row *join.Row) bool {
	return slices.ContainsFunc(x.addresses[row.IP], func(at int) bool { return x.keys[at].inZone(row) }) || x.namesOtherwise(row.IP, row.MAC)
}

func (x *Keys) namesOtherwise(ip netip.Addr, mac parse.MAC) bool {
	return x.macs[string(mac)] != nil || slices.ContainsFunc(x.prefixes, func(p netip.Prefix) bool { return p.Contains(ip) })
}

// OnlyIPs reports whether every key is an address or a prefix.
func (x *Keys) OnlyIPs() bool { return x.others == 0 }

// These stand in where an entry's interface or circuit is not known.
var (
	noInterface join.Interface
	noPort      ngbridge.Port
)

// lineOf returns the line of an entry, with no other entry on it. So a name fits
// every entry of its subscriber, and a MAC fits only the entries that have it.
func lineOf(row *join.Row) *join.Line {
	return &join.Line{Interface: cmp.Or(row.Owner(), &noInterface), Port: cmp.Or(row.Port, &noPort), Entries: []join.Row{*row}}
}

// Fit returns how well the best of the keys fits one entry.
func (x *Keys) Fit(row *join.Row) (rank Rank) {
	for rank < NoFit && !x.fits(row, func(int) Rank { return rank }) {
		rank++
	}
	return rank
}

// fits reports whether some key fits an entry at least as well as is asked of that key.
func (x *Keys) fits(row *join.Row, asked func(keyAt int) Rank) bool {
	if x.Names(row) {
		return true
	}
	if x.OnlyIPs() {
		return false
	}
	line, fits := lineOf(row), false
	// The router's own MAC fits an interface, but of its entries only those that have it.
	x.eachWholeFit(line, func(at int, m Match) { fits = fits || m.Rank <= asked(at) && m.Rank != OwnAddress })
	for at := 0; at < len(x.keys) && !fits; at++ {
		fits = asked(at) >= Within && !x.keys[at].NamesEntries() && x.keys[at].partialFit(line).Rank <= asked(at)
	}
	return fits
}
