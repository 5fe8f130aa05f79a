package check

import (
	"fmt"
	"time"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

const (
	// timeToSpeak is how long a host that is on may well send nothing. A shorter silence
	// says nothing, unless a probe has shown it.
	timeToSpeak = 5 * time.Minute
	// timeToBuild is how far apart the interfaces may be made that a router's start makes together.
	timeToBuild = time.Minute
)

var silentStatuses = []router.Status{router.NeverHeard, router.NoAnswer, router.NoEntry}

func silentCircuits(e *evidence) (found []Finding) {
	for _, roll := range e.rolls {
		if !roll.Tagged {
			continue
		}
		for _, m := range roll.those(silentStatuses...) {
			what := " has no learned entry or peer"
			if _, probed := m.Answered(); probed {
				what = " gives no answer"
			}
			found = append(found, aboutMembers(m.name()+what, m))
		}
	}
	return found
}

// hearing counts what is known of the subscribers under a tag.
type hearing struct {
	// answered and inSession each show that the tag works now.
	answered, inSession bool
	// stopped gave an answer that reached the trunk and not their interface. The switch works, and the way in does not.
	stopped int
	// probed were asked, and unasked were not and may well be there.
	probed, unasked int
	// judged have no fault and are not ignored. Of those, heardOnce have sent something at some time, and silent then gave no answer.
	judged, heardOnce, silent int
	// otherWasHeard says that one who is not judged has sent something.
	otherWasHeard bool
}

func (r *tagRoll) hear() (h hearing) {
	for _, m := range r.members {
		status := m.Diagnosis.Status
		_, probed := m.Answered()
		h.answered = h.answered || m.getsThrough()
		if m.AnswerWasLost() && !m.ignored {
			h.stopped++
		}
		h.inSession = h.inSession || m.Session() && status == router.Active
		switch {
		case !m.canSpeak():
		case probed:
			h.probed++
		case status == router.Active, status == router.UnknownStatus, status == router.NoEntry && forgetsSoon(m.Snapshot):
			h.unasked++
		}
		if !m.canSpeak() || m.ignored {
			h.otherWasHeard = h.otherWasHeard || m.Interface.Counters().InPackets > 0
			continue
		}
		h.judged++
		if status != router.NeverHeard {
			h.heardOnce++
		}
		if status == router.NoAnswer {
			h.silent++
		}
	}
	return h
}

// getsThrough reports whether the subscriber answered a probe, and the answer arrived.
func (m *member) getsThrough() bool {
	answered, _ := m.Answered()
	return answered && !m.AnswerWasLost()
}

// canSpeak reports whether the router would hear the subscriber, so that its silence means something.
func (m *member) canSpeak() bool {
	return !m.hasFault() && m.Diagnosis.Status != router.TrunkDown && m.Diagnosis.Status != router.Standby
}

// forgetsSoon reports whether entries run out so quickly that a host which is on often has none.
func forgetsSoon(snap *router.Snapshot) bool {
	lifetime := time.Duration(snap.Clock.ARPLifetime) * time.Second
	return lifetime > 0 && lifetime < timeToSpeak
}

// mayBeOneModem reports whether a tag has only ever had one customer who is on. Its silence is then that customer's.
func (h *hearing) mayBeOneModem() bool {
	return h.heardOnce == 1 || h.heardOnce == 0 && h.otherWasHeard
}

// losesAnswers reports whether the router loses all that comes in under a tag. As with
// silence, those who were not asked are outweighed only by a full sample.
func (h *hearing) losesAnswers() bool {
	return h.stopped >= several && !h.answered && !h.inSession && (h.unasked == 0 || h.stopped+h.probed >= mostAsked)
}

// silence is what shows that a tag is dead.
type silence uint8

const (
	notSilent silence = iota
	byProbes
	byEntries
)

// silenceOf judges a tag. Probes outweigh the entries of those who were not asked only if they were a full sample.
func (e *evidence) silenceOf(roll *tagRoll, h hearing) silence {
	isSample := h.probed >= mostAsked
	switch {
	case !roll.Tagged, h.answered, h.stopped > 0, h.inSession, h.unasked > 0 && !isSample, h.mayBeOneModem() && e.MinSilent >= several:
		return notSilent
	case h.silent >= several:
		return byProbes
	case h.judged < e.MinSilent:
		return notSilent
	case isSample, h.probed >= h.judged:
		return byProbes
	case e.hadTimeToSpeak(roll):
		return byEntries
	}
	return notSilent
}

// hadTimeToSpeak reports whether enough of a tag's interfaces are old enough for
// their silence to count, or no younger than one that has been heard.
func (e *evidence) hadTimeToSpeak(roll *tagRoll) bool {
	latest := time.Unix(e.Clock.Unix, 0).Add(-timeToSpeak)
	if witnessed := e.youngestHeard.Add(timeToBuild); witnessed.After(latest) {
		latest = witnessed
	}
	old := 0
	for _, m := range roll.those(silentStatuses...) {
		// Saved text has no times, and is judged as a router that has long been up.
		if made, known := m.Since(); !known || !made.After(latest) {
			old++
		}
	}
	return old >= e.MinSilent
}

// youngestHeard returns when the newest interface was made whose host is active. A session does not count, since it dials in at once.
func youngestHeard(rolls []*tagRoll) (youngest time.Time) {
	for _, roll := range rolls {
		for _, m := range roll.members {
			if made, known := m.Since(); known && m.Diagnosis.Status == router.Active && !m.Session() && made.After(youngest) {
				youngest = made
			}
		}
	}
	return youngest
}

// silentTags finds the outer tags under which nobody is there, which is what a failed access switch looks like.
func silentTags(e *evidence) (found []Finding) {
	for _, roll := range e.rolls {
		h := roll.hear()
		var message string
		switch e.silenceOf(roll, h) {
		case notSilent:
			continue
		case byProbes:
			message = fmt.Sprintf("nobody answers under %v, where %d of %d circuits were probed", roll, h.probed, len(roll.members))
		case byEntries:
			message = fmt.Sprintf("all %d circuits under %v are silent", h.judged, roll)
		}
		found = append(found, aboutMembers(message, roll.those(router.NeverHeard, router.NoAnswer, router.NoEntry, router.Active)...))
	}
	return found
}

// answers returns, for each tag of which probes tell, whether it answers.
func (e *evidence) answers() map[ngbridge.OuterTag]bool {
	answers := map[ngbridge.OuterTag]bool{}
	for _, roll := range e.rolls {
		h := roll.hear()
		isCutOff := e.silenceOf(roll, h) == byProbes || h.losesAnswers()
		switch {
		case roll.pooled:
			for _, m := range roll.members {
				if m.getsThrough() || isCutOff {
					answers[m.Port.OuterTag()] = m.getsThrough()
				}
			}
		case roll.Tagged && (h.answered || isCutOff):
			answers[roll.OuterTag] = h.answered
		}
	}
	return answers
}
