package show

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/history"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/router"
)

// Day is how far back sessions are counted.
const Day = 24 * time.Hour

// shortestRedial is the least absence that proves a new session. Within one session an address or a name can change faster.
const shortestRedial = time.Second

// Past is what the newest files of a log say.
type Past struct {
	// Now is the time of the reading that the log is compared with.
	Now time.Time
	// Begins is the time of the oldest mark that was read.
	Begins time.Time
	// Heard is in order of time.
	Heard []history.Span
	// Stays has those of each key, in order of their start. It lacks a key that a log cannot be searched for.
	Stays map[string][]history.Stay
	// Doubted has the keys of which stays may be missing even in the times that were heard.
	Doubted map[string]bool
}

// Sessions is how many sessions there were in the last day.
type Sessions struct {
	Count   int
	IsExact bool
}

func (s Sessions) String() string {
	text := query.Plural(s.Count, "session", "sessions") + " in the last day"
	if s.IsExact {
		return text
	}
	return "at least " + text
}

// heard returns for how long the log was listening between two times.
func (p *Past) heard(from, until time.Time) (sum time.Duration) {
	for _, s := range p.Heard {
		start, end := later(s.From, from), earlier(s.Until, until)
		if end.After(start) {
			sum, from = sum+end.Sub(start), end
		}
	}
	return sum
}

// isWholeSince reports whether the log has no gap from a time until now. The next mark may still be due.
func (p *Past) isWholeSince(from time.Time) bool {
	if len(p.Heard) == 0 {
		return false
	}
	end := earlier(p.Heard[len(p.Heard)-1].Until, p.Now)
	return p.Now.Sub(end) <= watchlog.LongestSilence && p.heard(from, end) == end.Sub(from)
}

// staysOf leaves out the router's own addresses, and what a log says of the time after a capture.
func (p *Past) staysOf(key string) []history.Stay {
	return slices.DeleteFunc(slices.Clone(p.Stays[key]), func(s history.Stay) bool { return s.IsLocal || s.From.Unix() > p.Now.Unix() })
}

// count takes two stays for one session unless the log proves that they are two.
func (p *Past) count(key string, stays []history.Stay) Sessions {
	since := p.Now.Add(-Day)
	n := Sessions{IsExact: !p.Doubted[key] && p.isWholeSince(since)}
	latest := map[watchlog.Text]history.Stay{}
	var previous history.Stay
	for _, s := range stays {
		if !isSession(&s) || s.Until.Before(since) {
			continue
		}
		last, isKnown := latest[s.Interface]
		if s.IP.IsValid() && s.IP == previous.IP && s.Description == previous.Description && s.From.Sub(previous.Until).Abs() < shortestRedial {
			last, isKnown = previous, true // The interface may only have been renamed.
		}
		switch {
		case !isKnown:
			n.Count++
		case !s.From.After(last.Until):
		case last.Proof == history.Logged && s.Proof == history.Logged && p.provesAbsence(last.Until, s.From):
			n.Count++
		default:
			n.IsExact = false
		}
		previous, latest[s.Interface] = s, s
		if last.Until.After(s.Until) {
			latest[s.Interface] = last
		}
	}
	return n
}

// provesAbsence reports whether a stay began well within a time that was heard, and well after the one before it ended.
// One that begins with such a time may be an old session, whose name had not been confirmed up to the end of the time before.
func (p *Past) provesAbsence(ended, began time.Time) bool {
	return slices.ContainsFunc(p.Heard, func(s history.Span) bool {
		return began.Before(s.Until) && began.Sub(later(s.From, ended)) >= shortestRedial
	})
}

// isSession tells the peer of a point-to-point interface from a host on Ethernet.
func isSession(s *history.Stay) bool { return s.MAC == "" && !s.Prefix.IsValid() }

// LastSeen says when and where a key that finds nobody was last online. It is empty if the log cannot be searched for the key.
func (p *Past) LastSeen(key string) string {
	if _, isSearched := p.Stays[key]; !isSearched {
		return ""
	}
	hasGaps := func(from time.Time) bool { return p.Doubted[key] || !p.isWholeSince(from) }
	stays := p.staysOf(key)
	if len(stays) == 0 {
		text := fmt.Sprintf("%s is not in the last %s of the log", key, wholeUnits(p.Now.Sub(p.Begins)))
		if hasGaps(p.Begins) {
			text += ", which has gaps"
		}
		return text
	}
	last := slices.MaxFunc(stays, func(a, b history.Stay) int { return a.Until.Compare(b.Until) })
	until := earlier(last.Until, p.Now)
	text := fmt.Sprintf("%s was last online at %s, %s ago", key, until.UTC().Format(time.RFC3339), wholeUnits(p.Now.Sub(until)))
	if hasGaps(until) {
		text += ", or later in a gap of the log"
	}
	text += ": " + placeOf(&last)
	if n := p.count(key, stays); n.Count > 0 {
		text += "; " + n.String()
	}
	return text
}

func placeOf(s *history.Stay) string {
	place := fmt.Sprintf("on %s of %s", s.Interface, s.Router)
	if s.Description != "" {
		place = fmt.Sprintf("%q %s", s.Description, place)
	}
	if s.Trunk != "" {
		place += fmt.Sprint(", circuit ", s.Circuit())
	}
	if s.Tunnel.IsValid() {
		place += fmt.Sprint(", tunnel to ", s.Tunnel)
	}
	return place
}

// SessionsOf counts the sessions of a user who is online. Only the description tells them from others who had their address or interface.
func (p *Past) SessionsOf(sub *router.Subscriber, keys []string) (most Sessions) {
	name := sub.Interface.Description()
	if name == "" || !sub.Session() {
		return most
	}
	for _, key := range keys {
		own := slices.DeleteFunc(p.staysOf(key), func(s history.Stay) bool { return string(s.Description) != name })
		n := p.count(key, own)
		// A key that is not the user's name finds only some of their sessions, and a new modem changes the description.
		n.IsExact = n.IsExact && len(own) == len(p.staysOf(key)) && slices.Contains(strings.Fields(name), key)
		if n.Count > most.Count {
			most = n
		}
	}
	return most
}

// wholeUnits rounds down, so that it never claims more of a log than was read.
func wholeUnits(d time.Duration) string {
	switch {
	case d >= 2*Day:
		return fmt.Sprintf("%d days", d/Day)
	case d >= 2*time.Hour:
		return fmt.Sprintf("%d h", d/time.Hour)
	case d >= 2*time.Minute:
		return fmt.Sprintf("%d min", d/time.Minute)
	}
	return fmt.Sprintf("%d s", max(d, 0)/time.Second)
}

func earlier(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }
func later(a, b time.Time) time.Time   { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }
