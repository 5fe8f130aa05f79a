package stocktext

import (
	"bytes"
	"hash/maphash"
	"math"
	"math/bits"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/parse"
)

// entry is an ARP or NDP entry in 32 bytes, so that a table takes less memory than its text.
type entry struct {
	entryKey
	macLength uint8
	marks     marks
	macAt     uint32
	left      lifetime
	probes    uint16
	state     int8
}

type entryKey struct {
	ip [16]byte
	// named is the interface's position in Text.Interfaces plus one, or 0 if the line names none.
	named uint16
}

type marks uint8

const (
	published marks = 1 << iota
	isRouter
	// narrowed marks an entry from a command that asked for only a part of the table.
	narrowed
)

// lifetime is the seconds that an entry had left, or one of the two constants.
type lifetime int32

const (
	permanent       lifetime = math.MaxInt32
	unknownLifetime lifetime = math.MinInt32
)

// lifetimeOf converts the seconds that a tool printed. For an entry that was set by
// hand, FreeBSD 14.0 prints minus the time since 1970, which no entry can be overdue by.
func lifetimeOf(seconds int32) lifetime {
	const year2001 = 1e9
	if seconds < -year2001 {
		return permanent
	}
	return min(lifetime(seconds), permanent-1)
}

// neighbor is an entry as a line gives it. Its slices point into that line.
type neighbor struct {
	ip                      netip.Addr
	hostname, interfaceName []byte
	mac                     linkAddress
	ifType                  parse.IfType
	left                    lifetime
	probes                  uint16
	state                   parse.NDState
	marks                   marks
}

func (r *reader) addNeighbor(table Table, n *neighbor) {
	r.enter(table)
	if r.entries[table] == nil {
		r.reserve(table)
	}
	e := entry{macLength: n.mac.length, marks: n.marks, macAt: uint32(len(r.macs)), left: n.left, probes: n.probes, state: int8(n.state)}
	e.ip = n.ip.As16()
	if r.command.narrows[table] {
		e.marks |= narrowed
	}
	// A question mark is what ngarp's own arp and ndp print for an unknown name.
	if len(n.interfaceName) > 0 && string(n.interfaceName) != "?" {
		ifc, position := r.interfaceNamed(n.interfaceName)
		e.named = position
		if n.ifType != 0 && !ifc.Described {
			ifc.Type = n.ifType
		}
	}
	if table == ARP && len(n.hostname) > 0 && string(n.hostname) != "?" {
		r.hostnames.Write(n.hostname)
		r.namedHosts = append(r.namedHosts, namedHost{ip: n.ip.As4(), nameEnd: uint32(r.hostnames.Len())})
	}
	r.macs = append(r.macs, n.mac.bytes()...)
	r.entries[table] = append(r.entries[table], e)
}

// reserve makes room for a table at once, because growing it would leave several
// times its size as garbage. The guess need not be exact.
func (r *reader) reserve(table Table) {
	const shortestEntry = 40
	rest := r.lines.text[r.lines.ahead[0].start:]
	count := bytes.Count(rest, []byte(`"interface"`))
	if table == ARP {
		count += bytes.Count(rest, []byte(") at "))
	} else {
		count += bytes.Count(rest, []byte("\n")) - bytes.Count(rest, []byte(") at "))
	}
	count = max(min(count, len(rest)/shortestEntry), 0) + 1
	r.entries[table] = make([]entry, 0, count)
	r.macs = slices.Grow(r.macs, count*parse.EthernetMACSize)
}

// dropRepeats keeps only the last of the entries for one address on one interface.
// It uses a table of positions, which is a tenth of the size of a map.
func (t *Text) dropRepeats(table Table) {
	entries, kept := t.entries[table], uint32(0)
	positions := make([]uint32, 2<<bits.Len(uint(len(entries))))
	mask, seed := uint64(len(positions)-1), maphash.MakeSeed()
	for _, e := range entries {
		slot := maphash.Comparable(seed, e.entryKey) & mask
		for positions[slot] != 0 && entries[positions[slot]-1].entryKey != e.entryKey {
			slot = (slot + 1) & mask
		}
		if positions[slot] == 0 {
			kept++
			positions[slot] = kept
		} else if old := &entries[positions[slot]-1]; t.Sections[table].Repeated == "" &&
			((old.marks|e.marks)&narrowed == 0 || !bytes.Equal(t.macOf(old), t.macOf(&e))) {
			// A command such as "arp -n HOST" may repeat an entry of the listing, if the MAC is the same.
			t.Sections[table].Repeated = e.address(table).String()
		}
		entries[positions[slot]-1] = e
	}
	t.entries[table] = entries[:kept]
}

func (t *Text) macOf(e *entry) parse.MAC {
	end := e.macAt + uint32(e.macLength)
	return t.macs[e.macAt:end:end]
}

func (e *entry) address(table Table) netip.Addr {
	if table == ARP {
		return netip.AddrFrom16(e.ip).Unmap()
	}
	return netip.AddrFrom16(e.ip)
}

// namedHost is an address that has a name, and where that ends in Text.hostnames.
type namedHost struct {
	ip      [4]byte
	nameEnd uint32
}

// Hostnames returns the names that arp printed beside the addresses, or nil if it printed none.
func (t *Text) Hostnames() map[netip.Addr]string {
	if len(t.namedHosts) == 0 {
		return nil
	}
	names, all, start := make(map[netip.Addr]string, len(t.namedHosts)), t.hostnames.String(), uint32(0)
	for _, host := range t.namedHosts {
		names[netip.AddrFrom4(host.ip)], start = all[start:host.nameEnd], host.nameEnd
	}
	return names
}

// Len returns the number of entries in the ARP or the NDP table.
func (t *Text) Len(table Table) int { return len(t.entries[table]) }

// EachNeighbor calls visit for each entry of the ARP or the NDP table, in the
// order of the text. indexes gives the index for each of [Text.Interfaces]. The
// entry is valid only during the call.
func (t *Text) EachNeighbor(table Table, indexes []uint16, visit func(*parse.Neighbor)) {
	var n parse.Neighbor
	for i := range t.entries[table] {
		e := &t.entries[table][i]
		n = parse.Neighbor{IP: e.address(table), MAC: t.macOf(e), Probes: uint32(e.probes), State: parse.NDState(e.state)}
		if e.named != 0 {
			n.Index, n.IfType = indexes[e.named-1], t.Interfaces[e.named-1].Type
		}
		switch e.left {
		case permanent:
			n.Flags = parse.RouteStatic
		case unknownLifetime:
			n.Expire = parse.ExpireUnknown
		default:
			n.Expire, n.Countdown = int64(e.left), true
		}
		if e.marks&published != 0 {
			n.Flags |= parse.RouteAnnounce
		}
		if e.marks&isRouter != 0 {
			n.Flags |= parse.RouteGateway
		}
		visit(&n)
	}
}
