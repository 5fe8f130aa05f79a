package metrics

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/plumbing/sorting"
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
		Help: "Subscribers whose status is active. It is 0 under a tag that does not answer, whatever entries are left there.",
	}
	subscribersByStatus = &Metric{
		Name: "ngarp_subscribers_by_status", Type: Gauge, Labels: append(slices.Clip(groupLabels), "status"),
		Help: "Subscribers by the status that ngarp show gives. One that was not probed goes by its entries.",
	}
	// shaperDrops is no counter, since it falls when a subscriber goes, and Prometheus would take that for a restart from zero.
	shaperDrops = &Metric{
		Name: "ngarp_shaper_drops", Type: Gauge, Labels: append(slices.Clip(groupLabels), "direction"),
		Help: "Packets that the shapers of the present subscribers have dropped, on their way in or out.",
	}
	tagAnswers = &Metric{
		Name: "ngarp_tag_answers", Type: Gauge, Labels: []string{"trunk", "tag"},
		Help: "Whether anybody under an outer VLAN tag answered a probe. A tag of which probes tell nothing has no series.",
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

// tagLabel is empty where there is no tag.
func tagLabel(t ngbridge.OuterTag) string {
	if !t.Tagged {
		return ""
	}
	return strconv.Itoa(int(t.Tag))
}

func compareTags(a, b ngbridge.OuterTag) int {
	return cmp.Or(join.CompareNames(a.Trunk, b.Trunk), cmp.Compare(oneIf(a.Tagged), oneIf(b.Tagged)), cmp.Compare(a.Tag, b.Tag))
}

// group is the subscribers that share their labels.
type group struct {
	tag       ngbridge.OuterTag
	transport ngbridge.Transport
}

func (g group) labels() []string { return []string{g.tag.Trunk, tagLabel(g.tag), g.transport.String()} }

func (g group) compare(other group) int {
	return cmp.Or(compareTags(g.tag, other.tag), cmp.Compare(g.transport, other.transport))
}

// groupCount is the count of one group.
type groupCount struct {
	subscribers uint64
	byStatus    [router.StatusCount]uint64
	shapers     []ngbridge.Shaper
}

func (t *groupCount) add(sub *router.Subscriber, status router.Status) {
	t.shapers = append(t.shapers, sub.Service().Shapers...)
	t.subscribers++
	t.byStatus[status]++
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
		if port.Place().Known() {
			c.countOf(port)
		}
	}
	// A session is active as long as it exists. For any other subscriber the neighbor tables decide.
	knowsEntries := snap.Gaps.Whole(part.Neighbors | part.Clocks)
	for sub := range snap.Subscribers() {
		switch port := sub.Port; {
		case sub.IsBetweenUses():
		case port.Unsure() && !port.Place().Known():
			c.unplaced++
		case knowsEntries || sub.Session():
			c.countOf(port).add(&sub, sub.Status())
		default:
			c.countOf(port).add(&sub, router.UnknownStatus)
		}
	}
	return c
}

// countOf returns the count of a port's group.
func (c *subscriberCounts) countOf(port *ngbridge.Port) *groupCount {
	g := group{port.OuterTag(), port.Transport}
	t := c.groups[g]
	if t == nil {
		t = new(groupCount)
		c.groups[g] = t
	}
	return t
}

func (c *subscriberCounts) series(answers map[ngbridge.OuterTag]bool) (series []Series) {
	for _, trunk := range c.trunks {
		series = append(series, trunkUp.series(oneIf(!trunk.Down), trunk.Name))
	}
	var active, byStatus, drops []Series
	for _, g := range sorting.Sorted(maps.Keys(c.groups), group.compare) {
		t, labels := c.groups[g], g.labels()
		series = append(series, subscribers.series(t.subscribers, labels...))
		drops = t.appendDrops(drops, labels)
		// With an unknown status among them, any count may be too low.
		if t.byStatus[router.UnknownStatus] > 0 {
			continue
		}
		if g.isCutOff(answers) {
			active = append(active, activeSubscribers.series(0, labels...))
		} else {
			active = append(active, activeSubscribers.series(t.byStatus[router.Active], labels...))
		}
		byStatus = t.appendByStatus(byStatus, labels)
	}
	return append(slices.Concat(series, active, byStatus, drops), unplacedSubscribers.series(c.unplaced))
}

// isCutOff reports whether probes have shown the group's tag to be dead. Only a few
// are probed, and the others keep their fresh entries for a while.
func (g group) isCutOff(answers map[ngbridge.OuterTag]bool) bool {
	answered, known := answers[g.tag]
	return known && !answered
}

// appendByStatus appends a series for every status, so that none vanishes with its last subscriber.
func (t *groupCount) appendByStatus(series []Series, groupLabels []string) []Series {
	labels := make([]string, 0, len(t.byStatus)*len(subscribersByStatus.Labels))
	for status := router.UnknownStatus + 1; status < router.StatusCount; status++ {
		start := len(labels)
		labels = append(append(labels, groupLabels...), status.String())
		series = append(series, subscribersByStatus.series(t.byStatus[status], labels[start:]...))
	}
	return series
}

func (t *groupCount) appendDrops(series []Series, groupLabels []string) []Series {
	add := func(direction string, drops ngbridge.Drops) {
		if drops.Known {
			series = append(series, shaperDrops.series(drops.Packets, append(slices.Clip(groupLabels), direction)...))
		}
	}
	in, out := ngbridge.DropsOf(t.shapers)
	add("in", in)
	add("out", out)
	return series
}

func answerSeries(answers map[ngbridge.OuterTag]bool) (series []Series) {
	for _, tag := range sorting.Sorted(maps.Keys(answers), compareTags) {
		series = append(series, tagAnswers.series(oneIf(answers[tag]), tag.Trunk, tagLabel(tag)))
	}
	return series
}
