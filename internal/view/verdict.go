package view

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/router"
)

// verdictOn says in plain words where the fault is, or why the line is slow.
func verdictOn(s *router.Subscriber) (string, render.Color) {
	verdict, color := verdictOnStatus(s)
	switch congestion := congestionOf(s); {
	case congestion == "" || s.Diagnose().Cause != "":
		return verdict, color
	case s.Status() == router.Active && color == render.Green:
		return "active, but " + congestion, render.Yellow
	default:
		return verdict + "; " + congestion, color
	}
}

func verdictOnStatus(s *router.Subscriber) (string, render.Color) {
	switch d := s.Diagnose(); {
	case d.Status == router.TrunkDown:
		return "trunk down; " + d.Cause, render.Red
	case d.Status == router.Down:
		return "down; " + d.Cause, render.Red
	case d.Status == router.Standby:
		return "standby; " + d.Cause, render.Green
	case d.Cause != "":
		return d.Status.String() + "; " + d.Cause, render.Red
	case s.AboutRouter():
		return fmt.Sprintf("%v is the router's own address", s.About), render.Green
	case s.About.IsValid() && d.Status == router.NoEntry:
		return fmt.Sprintf("%v does not answer; it has no fresh ARP or NDP entry, and was not probed", s.About), render.Yellow
	case s.About.IsValid() && d.Status == router.UnknownStatus:
		return fmt.Sprintf("not known; the input has no learned entry that would tell whether %v answers", s.About), render.Yellow
	case s.Infrastructure && s.Interface.Knows(join.LinkFact):
		return "up; it is no subscriber's interface", render.Green
	case d.Status == router.NeverHeard:
		return "nothing ever received; " + whereToLook(s), render.Red
	case d.Status == router.NoAnswer:
		return fmt.Sprintf("no-answer; %s does not answer%s; %s", silentAddress(s), lastHeard(s, ", and was heard "), whereToLook(s)), render.Red
	case d.Status == router.NoEntry:
		return "receiving but no entry; packets have arrived, and no host has answered ARP or NDP lately; not probed", render.Yellow
	case d.Status == router.Active:
		return verdictOnActive(s)
	}
	return "not known; the input lacks the counters, entries or timers that would tell", render.Yellow
}

func verdictOnActive(s *router.Subscriber) (string, render.Color) {
	switch answered, _ := s.Answered(); {
	case s.RouteIsUnchecked():
		return "active, but its route was not looked up; --routes walks the large routing table", render.Yellow
	case answered:
		return "active; it answered", render.Green
	case s.Port.Unsure():
		return "active by its entry; whether its trunk is up is not known", render.Yellow
	case s.Session():
		return "active", render.Green
	}
	return "active" + lastHeard(s, "; heard ") + "; not probed", render.Green
}

// whereToLook sends nobody beyond the router until the router has been cleared.
func whereToLook(s *router.Subscriber) string {
	switch {
	case s.RouterIsCleared():
		return "all is well here, so look beyond the router"
	case s.Port.Unsure():
		return "the way to its trunk is not known, and the fault may be there"
	}
	return "not all of the router could be checked, so the fault may be here"
}

func silentAddress(s *router.Subscriber) netip.Addr {
	if s.About.IsValid() {
		return s.About
	}
	return s.Interface.Probes()[0].IP
}

// lastHeard returns some words and a time such as "14 min ago", or nothing if that is not known.
func lastHeard(s *router.Subscriber, before string) string {
	ago, known := s.Heard()
	if !known {
		return ""
	}
	return before + roughly(ago) + " ago"
}

// roughly writes a time in the largest unit of which it has at least two.
func roughly(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < 2*time.Minute:
		return fmt.Sprintf("%d s", d/time.Second)
	case d < 2*time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return fmt.Sprintf("%d h", d/time.Hour)
	}
	return fmt.Sprintf("%d days", d/day)
}
