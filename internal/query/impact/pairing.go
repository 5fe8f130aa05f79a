package impact

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// party is a subscriber on one side of the comparison.
type party struct {
	router.Subscriber
	// partner is the same subscriber on the other side, once it is found.
	partner *party
	// next is the next party that waits for a partner with the same identity.
	next *party
	// router is empty if both sides are of one router.
	router string

	addressList  []router.Address
	hasAddresses bool
	diagnosed    router.Status
	hasStatus    bool
}

// status returns the party's status, which it works out only once. So it must not be asked before the probes.
func (p *party) status() router.Status {
	if !p.hasStatus {
		p.diagnosed, p.hasStatus = p.Status(), true
	}
	return p.diagnosed
}

func partiesOf(snaps []*router.Snapshot, named bool) (parties []party) {
	for _, snap := range snaps {
		parties = slices.Grow(parties, snap.Interfaces.Len())
		for sub := range snap.EveryInterface() {
			p := party{Subscriber: sub}
			if named {
				p.router = snap.Router
			}
			// An interface that waits for a call is nobody's, whoever had it last.
			if !sub.Infrastructure || !sub.Session() {
				parties = append(parties, p)
			}
		}
	}
	return parties
}

// identity is one way to tell that two parties are the same subscriber.
type identity struct {
	// of returns what the two must share, or nothing if the party has no such thing.
	of func(*party) string
	// unique demands that nobody else on either side has the same, paired or not.
	unique bool
	// anyone lets an interface take part that is no subscriber's, or is no longer.
	anyone bool
}

// identities lists the ways to pair, the surest first.
var identities = []identity{
	{of: func(p *party) string { return p.Interface.Description() }, unique: true},
	{of: (*party).user, unique: true},
	{of: func(p *party) string { return both(p.place(), p.addresses()) }},
	{of: (*party).machine, unique: true},
	{of: func(p *party) string { return both(p.place(), p.name()) }},
	{of: (*party).place, unique: true},
	{of: (*party).addresses, unique: true},
	{of: (*party).name, anyone: true},
	// Sessions that have only IPv6 and no description can only be counted.
	{of: func(p *party) string { return both(p.place(), "of "+p.user()+" with "+p.addresses()) }},
}

func both(a, b string) string {
	if a == "" || b == "" {
		return ""
	}
	return a + "\x00" + b
}

// user is the description without any MAC, which changes with the customer's modem.
func (p *party) user() string {
	var words []string
	for word := range strings.FieldsSeq(p.Interface.Description()) {
		if match.MACOf(word) == nil {
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}

func (p *party) place() string {
	where := p.Port.Circuit.String()
	if p.Port.Tunnel.IsValid() {
		where = p.Port.Tunnel.String()
	}
	return both(p.router+"\x00"+p.Port.Transport.String(), where)
}

// name is that of the interface, unless it is a session's, which gets whichever is free.
func (p *party) name() string {
	if p.Session() {
		return ""
	}
	return p.router + "\x00" + string(p.Interface.Name)
}

func (p *party) addresses() string {
	var text []byte
	for _, address := range p.held() {
		text = append(address.IP.AppendTo(text), ' ')
	}
	if len(text) > 0 && p.Interface.FIB.Number != 0 {
		text = strconv.AppendUint(text, uint64(p.Interface.FIB.Number), 10)
	}
	return string(text)
}

// machine is the first MAC that the subscriber's entries have.
func (p *party) machine() string {
	for i := range p.Entries {
		if row := &p.Entries[i]; row.State != join.StateLocal && row.Flags&join.Published == 0 && len(row.MAC) > 0 {
			return string(row.MAC)
		}
	}
	return ""
}

// areStrangers reports whether two parties are different customers, even in one place
// and with one address. A description that has only gained or lost words is the same one.
func areStrangers(a, b *party) bool {
	if a.Interface.Description() == b.Interface.Description() {
		return false
	}
	shorter, longer := strings.Fields(a.user()), strings.Fields(b.user())
	if len(shorter) > len(longer) {
		shorter, longer = longer, shorter
	}
	return slices.ContainsFunc(shorter, func(word string) bool { return !slices.Contains(longer, word) })
}

func (id identity) admits(p *party) bool { return id.anyone || !p.Infrastructure }

// holders is the parties that have one value of an identity.
type holders struct {
	// waiting is the first on the earlier side that has no partner.
	waiting *party
	// before and after count them on each side.
	before, after int
}

// pair gives partners to the parties that share an identity and have none yet.
func (id identity) pair(before, after []party) {
	takesPart := func(p *party) bool { return id.admits(p) && (id.unique || p.partner == nil) }
	held, room := make(map[string]*holders, len(before)), make([]holders, len(before))
	for i := len(before) - 1; i >= 0; i-- {
		p, value := &before[i], ""
		if takesPart(p) {
			value = id.of(p)
		}
		if value == "" {
			continue
		}
		h := cmp.Or(held[value], &room[i])
		held[value] = h
		h.before++
		if p.partner == nil {
			p.next, h.waiting = h.waiting, p
		}
	}
	candidates := make([]*holders, len(after))
	for i := range after {
		if p := &after[i]; takesPart(p) {
			candidates[i] = held[id.of(p)]
			if candidates[i] != nil {
				candidates[i].after++
			}
		}
	}
	for i, h := range candidates {
		p := &after[i]
		if h == nil || p.partner != nil || h.waiting == nil || id.unique && h.before+h.after > 2 || areStrangers(h.waiting, p) {
			continue
		}
		p.partner, h.waiting.partner = h.waiting, p
		h.waiting = h.waiting.next
	}
}

// pairAll tries each identity in turn, if both sides have somebody left for it.
func pairAll(before, after []party) {
	for _, id := range identities {
		if id.anyUnpaired(before) && id.anyUnpaired(after) {
			id.pair(before, after)
		}
	}
}

func (id identity) anyUnpaired(parties []party) bool {
	for i := range parties {
		if parties[i].partner == nil && id.admits(&parties[i]) {
			return true
		}
	}
	return false
}
