package router

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// plan is what a reading fetches, and it is decided only here. A plan that
// fetches less may change what a reading costs, and never what it gives.
type plan struct {
	// Need has every field set that another implies.
	Need
	// asked is the need as it was given.
	asked Need
	fetch source.Plan
	// lookUp holds the addresses whose routes are looked up.
	lookUp []netip.Addr
	// prefixes holds the keys that are prefixes, which find a subscriber by its routes.
	prefixes []netip.Prefix
	// search says that the keys are looked for among the subscribers, and only those that they find are kept.
	search bool
	// filter says that entries can be dropped as they are read, with no search.
	filter bool
	// follow says that only the interfaces matter that the addresses in lookUp lead to.
	follow bool
}

func planFor(need Need) *plan {
	if need.PlainARP {
		need = Need{PlainARP: true, Neighbors: true, Selection: Selection{NoIPv6: true}}
	}
	p := &plan{Need: need, asked: need, lookUp: slices.Clone(need.Addresses)}
	s := &p.Selection
	if p.Setup {
		p.Subscribers, p.Descriptions, p.Routes, p.Limits, p.fibColumn = true, true, true, true, source.Always
	}
	p.Nodes = p.Nodes || p.Hooks
	p.Subscribers = p.Subscribers || p.Nodes || p.Statuses
	p.FIBs, p.Routes, p.Limits = p.FIBs || p.Statuses, p.Routes || p.Statuses, p.Limits || p.Statuses || p.Drops
	p.Circuits = p.Circuits || p.Subscribers || p.Limits || s.NeedsPorts()
	if p.Subscribers {
		p.addRoutesFor(&s.Keys)
	}
	p.addRoutesFor(&s.Places)
	narrows := !s.KeepsOthers && !p.Nodes
	p.search = narrows && len(s.Keys.All()) > 0 && (p.Subscribers || !s.Keys.OnlyIPs())
	p.filter = !s.KeepsOthers && !p.search && !s.Searches()
	p.follow = !s.Searches() && (len(need.Addresses) > 0 || p.search && len(p.lookUp) == len(s.Keys.All()))
	// A key can name a node on a subscriber's path, or a member of a bridge.
	p.Subscribers = p.Subscribers || s.Searches()
	p.fetch = source.Plan{OptionalTables: p.OptionalEntries, Addresses: !p.Neighbors, Netgraph: p.Circuits, AllRoutes: p.AllRoutes, Settings: !p.Neighbors}
	p.fetch.Plain = p.PlainARP
	p.chooseTables()
	p.fetch.Descriptions, p.fetch.FIBs = p.descriptionEffort(), p.fibEffort()
	p.chooseFocus()
	return p
}

// addRoutesFor makes an address find the subscriber that it is routed to.
func (p *plan) addRoutesFor(keys *match.Keys) {
	for _, k := range keys.All() {
		p.Routes = p.Routes || k.IsIP()
		if k.Address.IsValid() {
			p.lookUp = append(p.lookUp, k.Address)
			p.FIBs = true // An entry hides a route only in its own FIB.
		} else if k.Prefix.IsValid() {
			p.prefixes = append(p.prefixes, k.Prefix)
		}
	}
}

func (p *plan) descriptionEffort() source.Effort {
	if p.Descriptions || p.Selection.Searches() {
		return source.Always
	}
	return p.descriptionColumn
}

// fibEffort asks for the FIB of each interface that is found only if the keys are all
// addresses. Any other key may find thousands, and each FIB costs a search by name.
func (p *plan) fibEffort() source.Effort {
	switch {
	case p.FIBs && (p.search && len(p.lookUp) == len(p.Selection.Keys.All()) || p.onlyInterface() != ""):
		return source.Always
	case p.FIBs:
		return max(source.IfRouted, p.fibColumn)
	}
	return p.fibColumn
}

// chooseTables leaves out a neighbor table in which nothing can match. A search needs
// both, since the best match in one table rules out a lesser one in the other.
func (p *plan) chooseTables() {
	s := &p.Selection
	p.fetch.IPv4, p.fetch.IPv6 = !s.NoIPv4 || s.Searches(), !s.NoIPv6 || s.Searches()
	if !p.filter || len(s.Keys.All()) == 0 || p.Subscribers {
		return
	}
	var ipv4, ipv6 bool
	for _, k := range s.Keys.All() {
		is4 := k.Address.Is4() || k.Prefix.Addr().Is4()
		ipv4, ipv6 = ipv4 || is4, ipv6 || !is4
	}
	p.fetch.IPv4, p.fetch.IPv6 = p.fetch.IPv4 && ipv4, p.fetch.IPv6 && ipv6
}

// chooseFocus tells the source which interfaces it may leave out.
func (p *plan) chooseFocus() {
	s := &p.Selection
	switch {
	case p.Nodes, p.listsAll:
	case p.onlyInterface() != "":
		p.fetch.Interface = p.onlyInterface()
	case p.search && !p.follow:
		if p.mayFitFew() {
			p.fetch.Sought = s.Keys.All()
		}
	case p.follow:
		if p.Routes && !p.FIB.Known {
			p.fetch.LeadsTo = p.lookUp
		}
	case !p.filter || p.Subscribers:
	case p.filtersByIP():
		p.fetch.Keep = func(entry *parse.Neighbor) bool { return s.Keys.MayName(entry.IP, entry.MAC) }
	default:
		for _, circuit := range s.Circuits {
			p.fetch.Circuits = append(p.fetch.Circuits, ngbridge.Circuit(circuit))
		}
	}
	few := p.fetch.Interface != "" || p.follow || p.filtersByIP() || p.filter && s.NeedsPorts() || p.only != nil
	p.fetch.AllDescriptions = p.fetch.Descriptions != source.Never && !few
}

// mayFitFew reports whether each key is of a kind that usually fits one subscriber exactly, and that can be looked up.
func (p *plan) mayFitFew() bool {
	isBroad := func(k match.Key) bool { return k.NamesEntries() || k.Circuit != nil && len(k.Circuit.Tags) == 0 }
	return p.only == nil && !p.Selection.HasCircuits() && !slices.ContainsFunc(p.Selection.Keys.All(), isBroad)
}

// filtersByIP reports whether only the entries with some addresses are wanted.
func (p *plan) filtersByIP() bool {
	return p.filter && !p.Subscribers && len(p.Selection.Keys.All()) > 0
}

// onlyInterface returns the name of the only interface that the reading is about, if there is one.
func (p *plan) onlyInterface() string {
	const globCharacters = `*?[\`
	names := p.Selection.Interfaces
	// The entries of a member of an if_bridge are on the bridge.
	needsBridge := p.Subscribers && (p.fetch.IPv4 || p.fetch.IPv6)
	if p.filter && !p.Nodes && !needsBridge && len(names) == 1 && !strings.ContainsAny(names[0], globCharacters) {
		return names[0]
	}
	return ""
}
