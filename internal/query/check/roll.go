package check

import (
	"slices"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// member is a subscriber with its diagnosis.
type member struct {
	router.Subscriber
	router.Diagnosis
	// ignored keeps it out of the findings. It still shows that its tag works.
	ignored bool
}

// is reports whether the subscriber has one of some statuses, and may be in a finding.
func (m *member) is(statuses ...router.Status) bool {
	return !m.ignored && slices.Contains(statuses, m.Diagnosis.Status)
}

// hasFault reports whether something is wrong that has a check of the status's name.
func (m *member) hasFault() bool {
	return m.Diagnosis.Status == router.Down || m.Diagnosis.Status.IsFault()
}

// name returns the subscriber's place and interface.
func (m *member) name() string {
	if place := m.Port.Place(); place.Known() {
		return place.String() + " (" + string(m.Interface.Name) + ")"
	}
	return string(m.Interface.Name)
}

// tagRoll is the subscribers under one outer tag, or those of a trunk that are under none.
type tagRoll struct {
	ngbridge.OuterTag
	members []*member
	// pooled says that each member is alone under a tag of the trunk. Tag is then not set.
	pooled bool
}

func (r *tagRoll) String() string {
	if r.pooled {
		return "the one-subscriber tags of " + r.Trunk
	}
	return r.OuterTag.String()
}

// callRoll diagnoses each subscriber, and returns them by outer tag in the order in which those were made.
func callRoll(snap *router.Snapshot, o Options, ignored *ignoredSet) (rolls []*tagRoll) {
	members := make([]member, 0, snap.Interfaces.Len())
	sizes := map[ngbridge.OuterTag]int{}
	for sub := range snap.Subscribers() {
		if !sub.IsBetweenUses() {
			members = append(members, member{sub, sub.Diagnose(), ignored.has(sub.Interface)})
			sizes[sub.Port.OuterTag()]++
		}
	}
	// All rolls share two arrays, since a router may have a tag for each subscriber.
	byTag := make(map[ngbridge.OuterTag]*tagRoll, len(sizes))
	spareRolls, spareRoom := make([]tagRoll, len(sizes)), make([]*member, len(members))
	for i := range members {
		tag := members[i].Port.OuterTag()
		if byTag[tag] == nil {
			roll, size := &spareRolls[len(rolls)], sizes[tag]
			*roll = tagRoll{OuterTag: tag, members: spareRoom[:0:size]}
			byTag[tag], rolls, spareRoom = roll, append(rolls, roll), spareRoom[size:]
		}
		byTag[tag].members = append(byTag[tag].members, &members[i])
	}
	return poolLoneTags(rolls, o.MinSilent)
}

// poolLoneTags makes one roll of a trunk's tags that have one subscriber each, since none of them can
// show a dead switch by itself. A few beside larger tags stay apart, as nothing says that they share one.
func poolLoneTags(rolls []*tagRoll, minSilent int) []*tagRoll {
	if minSilent < several {
		return rolls // Each is then judged by itself.
	}
	isLone := func(r *tagRoll) bool { return r.Tagged && len(r.members) == 1 && !r.members[0].Session() }
	tags, lone := map[string]int{}, map[string]int{}
	for _, roll := range rolls {
		if roll.Tagged {
			tags[roll.Trunk]++
		}
		if isLone(roll) {
			lone[roll.Trunk]++
		}
	}
	pools, kept := map[string]*tagRoll{}, rolls[:0]
	for _, roll := range rolls {
		count := lone[roll.Trunk]
		switch pool := pools[roll.Trunk]; {
		case !isLone(roll), count < several, count < minSilent && count < tags[roll.Trunk]:
			kept = append(kept, roll)
		case pool == nil:
			roll.Tag, roll.pooled, roll.members = 0, true, slices.Grow(roll.members, count)
			pools[roll.Trunk], kept = roll, append(kept, roll)
		default:
			pool.members = append(pool.members, roll.members[0])
		}
	}
	return kept
}

// those returns the members that have one of some statuses, and may be in a finding.
func (r *tagRoll) those(statuses ...router.Status) (those []*member) {
	for _, m := range r.members {
		if m.is(statuses...) {
			those = append(those, m)
		}
	}
	return those
}

func aboutMembers(message string, members ...*member) Finding {
	f := Finding{Message: message}
	for _, m := range members {
		f.Interfaces = append(f.Interfaces, string(m.Interface.Name))
		f.Nodes = append(f.Nodes, nodeName(m.Port))
	}
	f.Interfaces, f.Nodes = distinct(f.Interfaces), distinct(f.Nodes)
	return f
}

func nodeName(port *ngbridge.Port) string {
	if port == nil || port.Node == nil {
		return ""
	}
	return port.Node.String()
}
