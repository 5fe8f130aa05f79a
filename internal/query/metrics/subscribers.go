package metrics

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

var (
	groupLabels = []string{"trunk", "tag", "transport"}

	subscribers = &Metric{
		Name: "ngarp_subscribers", Type: Gauge, Labels: groupLabels,
		Help: "Circuits and sessions, by trunk and outer VLAN tag.",
	}
	activeSubscribers = &Metric{
		Name: "ngarp_subscribers_active", Type: Gauge, Labels: groupLabels,
		Help: "Subscribers that are up and have a session, a fresh entry, or a static entry and traffic.",
	}
	unplacedSubscribers = &Metric{
		Name: "ngarp_subscribers_unplaced", Type: Gauge,
		Help: "Subscribers whose circuit is not known. They are counted on no trunk or tag.",
	}
	trunkUp = &Metric{
		Name: "ngarp_trunk_up", Type: Gauge, Labels: []string{"trunk"},
		Help: "Whether an interface that carries subscribers is switched on and not known to lack carrier.",
	}
)

// outerTag is the outermost VLAN tag of a circuit, which usually stands for one access switch.
type outerTag int

const untagged outerTag = -1

func outerTagOf(circuit ngbridge.Circuit) outerTag {
	if len(circuit.Tags) == 0 {
		return untagged
	}
	return outerTag(circuit.Tags[0])
}

func (t outerTag) String() string {
	if t == untagged {
		return ""
	}
	return strconv.Itoa(int(t))
}

// group is the subscribers that share their labels.
type group struct {
	trunk     string
	tag       outerTag
	transport ngbridge.Transport
}

func (g group) labels() []string { return []string{g.trunk, g.tag.String(), g.transport.String()} }

func (g group) compare(other group) int {
	return cmp.Or(join.CompareNames(g.trunk, other.trunk), cmp.Compare(g.tag, other.tag), cmp.Compare(g.transport, other.transport))
}

// groupCount is the count of one group.
type groupCount struct {
	subscribers, active uint64
	// anyUnknown says that the status of a subscriber is not known, so that active may be too low.
	anyUnknown bool
}

func (t *groupCount) add(status router.Status) {
	t.subscribers++
	t.active += oneIf(status == router.Active)
	t.anyUnknown = t.anyUnknown || status == router.UnknownStatus
}

// subscriberCounts is the subscribers of a router, counted by where they are.
type subscriberCounts struct {
	groups   map[group]*groupCount
	trunks   []router.Trunk
	unplaced uint64
}

func countSubscribers(snap *router.Snapshot) *subscriberCounts {
	c := &subscriberCounts{groups: map[group]*groupCount{}, trunks: snap.Trunks()}
	// A session's interface goes when the session ends. The places where sessions
	// arrive are therefore counted first, so that they read 0 when all have gone.
	for _, tunnel := range []ngbridge.Transport{ngbridge.L2TP, ngbridge.PPTP} {
		c.countOf(&ngbridge.Port{Transport: tunnel})
	}
	for _, port := range snap.PPPoEPorts {
		if port.Circuit.Known() {
			c.countOf(port)
		}
	}
	// A session is active as long as it exists. For any other subscriber the neighbor tables decide.
	knowsEntries := snap.Gaps.Whole(part.Neighbors | part.Clocks)
	for sub := range snap.Subscribers() {
		switch port := sub.Port; {
		case port.Unsure():
			c.unplaced++
		case knowsEntries || sub.Session():
			c.countOf(port).add(sub.Status())
		default:
			c.countOf(port).add(router.UnknownStatus)
		}
	}
	return c
}

// countOf returns the count of a port's group.
func (c *subscriberCounts) countOf(port *ngbridge.Port) *groupCount {
	g := group{port.Circuit.Trunk, outerTagOf(port.Circuit), port.Transport}
	t := c.groups[g]
	if t == nil {
		t = new(groupCount)
		c.groups[g] = t
	}
	return t
}

func (c *subscriberCounts) series() (series []Series) {
	for _, trunk := range c.trunks {
		series = append(series, trunkUp.series(oneIf(!trunk.Down), trunk.Name))
	}
	var active []Series
	for _, g := range slices.SortedFunc(maps.Keys(c.groups), group.compare) {
		t, labels := c.groups[g], g.labels()
		series = append(series, subscribers.series(t.subscribers, labels...))
		if !t.anyUnknown {
			active = append(active, activeSubscribers.series(t.active, labels...))
		}
	}
	return append(append(series, active...), unplacedSubscribers.series(c.unplaced))
}
