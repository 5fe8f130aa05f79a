package view

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/plumbing/oui"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/show"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// cardStyle is how the cards of one answer look.
type cardStyle struct {
	makers      oui.Makers
	nameRouters bool
	color       bool
}

// mostLines bounds the addresses and the routes on a card, since an uplink can have a million.
const mostLines = 20

func (style cardStyle) write(w io.Writer, rows []show.Row) error {
	out := bufio.NewWriter(w)
	for i := range rows {
		if i > 0 {
			fmt.Fprintln(out)
		}
		style.writeCard(out, &rows[i])
	}
	return out.Flush()
}

func (style cardStyle) writeCard(out io.Writer, row *show.Row) {
	s := &row.Subscriber
	verdict, color := verdictOn(s)
	verdict = render.Printable(verdict)
	if style.color {
		verdict = color.Paint(verdict)
	}
	fmt.Fprintf(out, "%s: %s\n", render.Printable(nameOf(s)), verdict)
	field := func(label string, lines ...string) {
		for i, line := range lines {
			if i == mostLines && len(lines) > mostLines+1 {
				fmt.Fprintf(out, "  %-10s and %d more; -o json lists all\n", "", len(lines)-i)
				return
			}
			if line != "" {
				fmt.Fprintf(out, "  %-10s %s\n", label, render.Printable(line))
				label = ""
			}
		}
	}
	field("found by", row.FoundBy)
	if style.nameRouters {
		field("router", s.Snapshot.Router)
	}
	field("circuit", wayOf(s))
	field("interface", interfaceOf(s))
	field("path", spelledPath(s))
	field("addresses", style.addressLines(s)...)
	field("routes", routeLines(s)...)
	field("limits", limitsOf(s))
	field("rate", rateOf(s))
	field("drops", dropsOf(s))
	field("traffic", trafficOf(s))
	field("session", sessionOf(s))
	if row.Sessions.Count > 1 {
		field("log", row.Sessions.String())
	}
	field("captured", capturedAt(s.Snapshot))
	if note := noteOf(s); note != s.Diagnose().Cause {
		field("note", note)
	}
}

// nameOf returns what an operator calls a subscriber.
func nameOf(s *router.Subscriber) string {
	return cmp.Or(s.Interface.Description(), string(s.Interface.Name))
}

func wayOf(s *router.Subscriber) string {
	switch port := s.Port; {
	case port.Tunnel.IsValid():
		return fmt.Sprintf("%v tunnel to %v", port.Transport, port.Tunnel)
	case port.Circuit.Known() && port.Transport > ngbridge.Ethernet:
		return fmt.Sprintf("%v, by %v", port.Circuit, port.Transport)
	case port.Circuit.Known():
		return port.Circuit.String()
	case port.Unsure():
		return "not known"
	case port.Place().Known():
		return fmt.Sprintf("none; it seems to belong to %v", port.Place())
	}
	return "none"
}

func interfaceOf(s *router.Subscriber) string {
	facts := []string{string(s.Interface.Name)}
	if link := LinkOf(rowOf(s)); link != "" {
		facts = append(facts, "link "+link)
	}
	if n := s.Port.Node; n != nil && n.Name != ngbridge.LikelyName(&s.Interface.Interface) {
		facts = append(facts, "node "+n.String())
	}
	if fib := s.Interface.FIB; fib.Number != 0 {
		facts = append(facts, fmt.Sprint("FIB ", fib.Number))
	}
	if s.Bridged() {
		facts = append(facts, "member of a bridge")
	}
	return strings.Join(facts, ", ")
}

// spelledPath gives each node its type, since its name often says little.
func spelledPath(s *router.Subscriber) string {
	var steps []string
	for step := range s.Port.Path() {
		if n := step.Node; n == nil {
			steps = append(steps, step.String())
		} else {
			steps = append(steps, fmt.Sprintf("%v (%s)", n, n.Type))
		}
	}
	if len(steps) == 1 {
		return ""
	}
	return strings.Join(steps, " > ")
}

func (style cardStyle) addressLines(s *router.Subscriber) (lines []string) {
	addresses := s.Addresses()
	for _, a := range addresses {
		row := a.Entry
		if row == nil {
			line := a.IP.String() + "  routed here"
			if s.Snapshot.Gaps.Whole(part.TableOf(a.IP)) {
				line += ", with no entry"
			}
			lines = append(lines, line+answerOf(s, a.IP, nil))
			continue
		}
		words := []string{a.IP.String()}
		if len(row.MAC) > 0 {
			words = append(words, row.MAC.String())
		}
		words = append(words, row.State.String())
		if row.Expires.Finite() && row.Expires > 0 {
			words[len(words)-1] += fmt.Sprintf(", expires in %d s", row.Expires)
		}
		words[len(words)-1] += answerOf(s, a.IP, row.MAC)
		lines = append(lines, strings.TrimSpace(strings.Join(append(words, makerOf(&a, style.makers)), "  ")))
	}
	// The far end of a /30 is probed though it has no entry.
	for _, p := range s.Interface.Probes() {
		if !slices.ContainsFunc(addresses, func(a router.Address) bool { return a.IP == p.IP }) {
			lines = append(lines, p.IP.String()+"  no entry"+answerOf(s, p.IP, nil))
		}
	}
	switch gaps := s.Snapshot.Gaps; {
	case len(lines) > 0:
		return lines
	case !gaps.Whole(part.ARP):
		return []string{"not known"}
	case s.Bridged():
		return []string{"none that the bridge is known to have behind it"}
	case !s.KnowsRoutes():
		return []string{"none with an entry"}
	}
	return []string{"none"}
}

// answerOf says what came of probing an address, and names who answered unless that is the entry's MAC.
func answerOf(s *router.Subscriber, ip netip.Addr, entry parse.MAC) string {
	switch p := s.ProbeOf(ip); {
	case p == nil:
		return ""
	case len(p.MAC) == 0:
		return "; no answer"
	case !bytes.Equal(p.MAC, entry):
		return "; answered by " + p.MAC.String()
	}
	return "; answered"
}

func routeLines(s *router.Subscriber) (lines []string) {
	for _, prefix := range s.Service().Routes {
		lines = append(lines, prefix.String())
	}
	switch unlisted := s.Service().Unlisted; {
	case !s.Snapshot.Gaps.Has(part.Routes):
		return []string{"not known; the input has no routing table"}
	case unlisted > 0:
		// The count comes first, where no cut of a long list can hide it.
		return slices.Insert(lines, 0, query.Plural(unlisted, "route is", "routes are")+" not listed, at most; the table is too large to walk without --routes")
	case !s.KnowsRoutes():
		return append(lines, "there may be more; the routing tables are incomplete")
	}
	return lines
}

func sessionOf(s *router.Subscriber) string {
	began, known := s.Since()
	if !known || !s.Session() {
		return ""
	}
	unchanged, known := s.Unchanged()
	switch {
	case !known:
		return fmt.Sprintf("interface made %s ago", roughly(s.Age()))
	case s.Age()-unchanged > time.Minute:
		return fmt.Sprintf("interface made %s ago, last changed %s ago", roughly(s.Age()), roughly(unchanged))
	}
	return fmt.Sprintf("up for %s, since %s", roughly(s.Age()), began.Format(time.RFC3339))
}

func capturedAt(snap *router.Snapshot) string {
	if snap.Live || !snap.Gaps.Has(part.Clocks) {
		return ""
	}
	return time.Unix(snap.Clock.Unix, 0).UTC().Format(time.RFC3339)
}

func trafficOf(s *router.Subscriber) string {
	if !s.Interface.Knows(join.CountersFact) {
		return ""
	}
	n := s.Interface.Counters()
	return fmt.Sprintf("in %s (%d bytes), out %s (%d bytes)",
		query.Plural(n.InPackets, "packet", "packets"), n.InBytes, query.Plural(n.OutPackets, "packet", "packets"), n.OutBytes)
}
