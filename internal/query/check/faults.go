package check

import (
	"fmt"
	"slices"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/router"
)

// several is the fewest subscribers whose trouble is more than one customer's.
const several = 2

// faultCheck returns the check that reports a status under its own name.
func faultCheck(status router.Status) Check {
	return Check{Name: status.String(), Severities: criticalOrWarning, Needs: part.Circuits, find: func(e *evidence) []Finding { return e.faults(status) }}
}

// faults gives one critical finding for a whole tag, and a warning for each other subscriber that has a status.
func (e *evidence) faults(status router.Status) (found []Finding) {
	nobodyWorks := !slices.ContainsFunc(e.rolls, (*tagRoll).hasSoundMember)
	var beyondTags []*member
	for _, roll := range e.rolls {
		switch those := roll.those(status); {
		case roll.Tagged && len(those) >= several && roll.failsAsAWhole(status):
			found = append(found, aboutMembers(fmt.Sprintf("%s under %v: %s", roll.share(those), roll, causeOf(those)), those...))
		case !roll.Tagged || nobodyWorks && (roll.pooled || len(roll.members) < several):
			beyondTags = append(beyondTags, those...)
		default:
			found = append(found, eachAlone(those)...)
		}
	}
	return append(found, byCause(beyondTags)...)
}

// byCause stands in for tags where those say nothing: a switch whose hook is gone is under no tag any
// more, and a router with a tag for each subscriber can fail as a whole. A shared cause is then critical.
func byCause(members []*member) (found []Finding) {
	sharing := map[string][]*member{}
	for _, m := range members {
		sharing[m.Cause] = append(sharing[m.Cause], m)
	}
	for _, m := range members {
		switch group := sharing[m.Cause]; {
		case len(group) < several:
			found = append(found, eachAlone(group)...)
		case group[0] == m:
			found = append(found, aboutMembers(fmt.Sprintf("%d subscribers: %s", len(group), m.Cause), group...))
		}
	}
	return found
}

func eachAlone(members []*member) (found []Finding) {
	for _, m := range members {
		finding := aboutMembers(m.name()+": "+m.Cause, m)
		finding.Severity = Warning
		found = append(found, finding)
	}
	return found
}

// causeOf returns the cause that some subscribers share, or else the first one's as an example.
func causeOf(members []*member) string {
	first := members[0].Cause
	if slices.ContainsFunc(members, func(m *member) bool { return m.Cause != first }) {
		return "for one, " + first
	}
	return first
}

// failsAsAWhole reports whether a status that several under the tag have is the tag's own.
func (r *tagRoll) failsAsAWhole(status router.Status) bool {
	h := r.hear()
	return status == router.Unplugged && h.losesAnswers() || !r.hasSoundMember() && r.commonestStatus() == status
}

// hasSoundMember reports whether anybody under the tag may be working. One who was never heard or gives no answer is not.
func (r *tagRoll) hasSoundMember() bool {
	return slices.ContainsFunc(r.members, func(m *member) bool {
		return !m.hasFault() && m.Diagnosis.Status != router.NeverHeard && m.Diagnosis.Status != router.NoAnswer
	})
}

// commonestStatus tells the fault of a tag from that of a few customers under it, who may have been switched off before.
func (r *tagRoll) commonestStatus() router.Status {
	var counts [router.StatusCount]int
	for _, m := range r.members {
		if !m.ignored && m.Diagnosis.Status != router.NeverHeard {
			counts[m.Diagnosis.Status]++
		}
	}
	return router.Status(slices.Index(counts[:], slices.Max(counts[:])))
}

// share says how many of a tag's subscribers some are.
func (r *tagRoll) share(some []*member) string {
	if len(some) == len(r.members) {
		return fmt.Sprintf("all %d subscribers", len(some))
	}
	return fmt.Sprintf("%d of %d subscribers", len(some), len(r.members))
}

// unknownRoutes counts those who may be no-route without it showing, as the routing table was too large to walk.
func (e *evidence) unknownRoutes() (count int) {
	for _, roll := range e.rolls {
		for _, m := range roll.members {
			if m.RouteIsUnchecked() && m.canSpeak() && !m.ignored {
				count++
			}
		}
	}
	return count
}
