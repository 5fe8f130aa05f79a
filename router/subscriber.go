package router

import (
	"bytes"
	"cmp"
	"iter"
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Subscriber is the end of one circuit or session: an ngeth or ng interface, or
// a vlan(4) that has an address or is a member of a bridge. It exists whether or
// not anybody there has an entry. All that it points to belongs to the snapshot.
type Subscriber struct {
	// Snapshot is the reading that the subscriber is from.
	Snapshot *Snapshot
	join.Line
	// About is the address that was asked about, if that should answer on this circuit or
	// is the router's own. [Subscriber.Status] then passes over the other hosts there.
	About netip.Addr
}

// AboutRouter reports whether the address that was asked about is the router's own.
func (s *Subscriber) AboutRouter() bool {
	for own := range s.Interface.Addresses() {
		if own.Prefix.Addr() == s.About {
			return true
		}
	}
	return slices.ContainsFunc(s.Entries, func(row join.Row) bool { return row.IP == s.About && row.State == join.StateLocal })
}

// Subscribers yields the subscribers that the reading is about, oldest first, and none
// unless [Need.Subscribers] was set. Each call takes one pass over the entries.
func (s *Snapshot) Subscribers() iter.Seq[Subscriber] {
	return func(yield func(Subscriber) bool) {
		for sub := range s.EveryInterface() {
			if !sub.Infrastructure && !yield(sub) {
				return
			}
		}
	}
}

// EveryInterface is like [Snapshot.Subscribers], and yields the other interfaces in the same form.
func (s *Snapshot) EveryInterface() iter.Seq[Subscriber] {
	return func(yield func(Subscriber) bool) {
		for line := range s.lines() {
			if s.found.has(line.Interface.Index) && !yield(Subscriber{Snapshot: s, Line: line}) {
				return
			}
		}
	}
}

// lines yields every interface in scope with its entries.
func (s *Snapshot) lines() iter.Seq[join.Line] {
	return func(yield func(join.Line) bool) {
		if !s.hasSubscribers {
			return
		}
		entries := s.entriesByIndex()
		for ifc := range s.inScope() {
			sub := Subscriber{Snapshot: s, Line: join.Line{Interface: ifc, Port: cmp.Or(ifc.Port, &unreadPort), Entries: entries[ifc.Index]}}
			sub.Infrastructure = !sub.endsCircuit()
			if !yield(sub.Line) {
				return
			}
		}
	}
}

// unreadPort stands in where netgraph was not asked.
var unreadPort = ngbridge.Port{Certainty: ngbridge.Unknown}

// entriesByIndex groups the entries by interface. An entry on a bridge goes to
// the member that it is behind, if that is known.
func (s *Snapshot) entriesByIndex() [][]join.Row {
	highest := 0
	for ifc := range s.inScope() {
		highest = max(highest, int(ifc.Index))
	}
	groups := make([][]join.Row, highest+1)
	var end int
	for start := 0; start < len(s.Entries); start = end {
		owner := s.Entries[start].Owner()
		for end = start + 1; end < len(s.Entries) && s.Entries[end].Owner() == owner; {
			end++
		}
		// Most interfaces have one run of entries, which needs no copy.
		switch run := s.Entries[start:end:end]; {
		case owner == nil || int(owner.Index) > highest:
		case groups[owner.Index] == nil:
			groups[owner.Index] = run
		default:
			groups[owner.Index] = append(groups[owner.Index], run...)
		}
	}
	return groups
}

// endsCircuit reports whether the interface is a subscriber's.
func (s *Subscriber) endsCircuit() bool {
	ifc, node := s.Interface, s.Port.Node
	switch {
	case ifc.Type == parse.IfVLAN:
		return s.Bridged() || ifc.HasAddress() || s.Snapshot.hidesAddresses
	case node != nil && node.Type == ngbridge.TypeIface:
		return node.Hooks > 0 // With no hook, it is one that mpd5 keeps for the next call.
	case node != nil && node.Type == ngbridge.TypeEiface:
		return !s.Snapshot.carriers.has(ifc.Index)
	case ifc.Type == parse.IfVirtual:
		return ifc.Flags&parse.InterfacePointToPoint != 0 && s.Port.Unsure() && (ifc.Up() || len(s.Entries) > 0)
	}
	return s.Port.Unsure() && isNamedLikeNgeth(ifc)
}

func isNamedLikeNgeth(ifc *join.Interface) bool { return bytes.HasPrefix(ifc.Name, []byte("ngeth")) }

// Bridged reports whether the subscriber's interface is known to be a member of an if_bridge.
func (s *Subscriber) Bridged() bool {
	if s.Interface.Details != nil && s.Interface.Details.Bridged {
		return true
	}
	return slices.ContainsFunc(s.Entries, func(row join.Row) bool { return row.Index != s.Interface.Index })
}

// Session reports whether the subscriber dialled in, so that its interface is
// whichever was free at the time.
func (s *Subscriber) Session() bool { return s.Interface.Type == parse.IfVirtual }

// IsBetweenUses reports whether the interface serves nobody just now: that of a session which
// is starting or ending, or an ngeth that has neither a hook nor an address.
func (s *Subscriber) IsBetweenUses() bool {
	if s.Session() {
		return !s.Interface.Up() || s.awaitsPeer()
	}
	node := s.Port.Node
	return node != nil && node.Type == ngbridge.TypeEiface && node.Hooks == 0 && !s.Interface.HasAddress() && !s.Bridged()
}

// awaitsPeer reports whether a session is known to have agreed on no address yet.
func (s *Subscriber) awaitsPeer() bool {
	hasPeer := slices.ContainsFunc(s.Entries, func(row join.Row) bool { return row.State == join.StatePeer })
	// A reading need not have entries. With IPv6 alone, the kernel does not know the peer's address.
	for own := range s.Interface.Addresses() {
		hasPeer = hasPeer || own.Prefix.Addr().Is6() || own.Peer.IsValid() && !own.Peer.IsUnspecified()
	}
	return !hasPeer && s.Interface.Flags&parse.InterfacePointToPoint != 0 && s.showsAddresses() && !s.Snapshot.filtered
}

// showsAddresses reports whether the reading has all of the interface's own addresses.
func (s *Subscriber) showsAddresses() bool {
	return !s.Snapshot.hidesAddresses && s.Interface.Knows(join.LinkFact) && s.Snapshot.Gaps.Has(part.Links)
}

// Service returns the routes and rate limits of the subscriber. It has only what
// [Need.Routes] and [Need.Limits] asked for.
func (s *Subscriber) Service() join.Service { return s.Interface.Service() }

// Address is one address of a subscriber.
type Address struct {
	IP netip.Addr
	// Entry is nil if only a host route ties the address to the subscriber.
	Entry *join.Row
}

// Addresses returns the subscriber's addresses in order. It leaves out the
// router's own, and those that the router only answers for.
func (s *Subscriber) Addresses() []Address { return s.AddressesInto(nil) }

// AddressesInto is [Subscriber.Addresses] for a long listing: it overwrites a slice, and allocates only if that is too short.
func (s *Subscriber) AddressesInto(addresses []Address) []Address {
	addresses = addresses[:0]
	for i := range s.Entries {
		if row := &s.Entries[i]; row.IsHost() {
			addresses = append(addresses, Address{IP: row.IP, Entry: row})
		}
	}
	for _, ip := range s.Service().Hosts {
		addresses = append(addresses, Address{IP: ip})
	}
	// The sort is stable, so of two equal addresses the one with an entry is kept.
	slices.SortStableFunc(addresses, func(a, b Address) int { return a.IP.Compare(b.IP) })
	return slices.CompactFunc(addresses, func(a, b Address) bool { return a.IP == b.IP })
}
