package view

import (
	"cmp"
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/impact"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/router"
)

var impactColors = map[impact.Kind]render.Color{impact.Gone: render.Red, impact.Down: render.Red, impact.Fault: render.Red, impact.Quiet: render.Red, impact.New: render.Green}

// Impact returns the rows of diff --by subscriber. In JSON each side is a row of
// show, and in CSV its keys have a prefix. The text has one line for each group and kind, or with no change is calm.
func Impact(changes []impact.Change, nameRouters bool, calm string) render.Rows[impact.Change] {
	sheet := &render.Sheet[impact.Change]{
		Columns: []render.Column[impact.Change]{{Key: "change", Write: func(c *render.Cell, ch *impact.Change) { c.Word(ch.Kind.String()) }}},
		JSON:    strings.Fields("change before after"), CSV: []string{"change"},
	}
	side := &render.Sheet[router.Subscriber]{Columns: subscriberColumns(nil), JSON: strings.Fields(subscriberJSON)}
	const csvKeys = "description status router interface trunk tags tunnel addresses routes limit_in limit_out"
	addSide(sheet, "before", side, csvKeys, func(ch *impact.Change) *router.Subscriber { return ch.Before })
	addSide(sheet, "after", side, csvKeys, func(ch *impact.Change) *router.Subscriber { return ch.After })
	text := func(w io.Writer, o render.Options) error {
		if len(changes) == 0 {
			_, err := fmt.Fprintln(w, calm)
			return err
		}
		return writeImpact(w, o, changes, nameRouters)
	}
	return render.Rows[impact.Change]{Sheet: sheet, Items: changes, Text: text}
}

// event is the changes of one kind within one group.
type event struct {
	eventKey
	changes []*impact.Change
}

type eventKey struct {
	impact.Group
	kind impact.Kind
}

// eventsOf gathers changes, the worst kind first.
func eventsOf(changes []impact.Change) (events []event) {
	positions := map[eventKey]int{}
	for i := range changes {
		k := eventKey{impact.GroupOf(changes[i].Subscriber()), changes[i].Kind}
		if _, seen := positions[k]; !seen {
			positions[k], events = len(events), append(events, event{eventKey: k})
		}
		e := &events[positions[k]]
		e.changes = append(e.changes, &changes[i])
	}
	sorting.Stable(events, func(a, b event) int { return cmp.Compare(a.kind, b.kind) })
	return events
}

func writeImpact(w io.Writer, o render.Options, changes []impact.Change, nameRouters bool) error {
	sheet := render.Sheet[event]{Table: strings.Fields("change router where count who"), Columns: []render.Column[event]{
		{Key: "change", Write: func(c *render.Cell, e *event) { c.Word(e.kind.String()); c.Color = impactColors[e.kind] }},
		{Key: "router", Write: func(c *render.Cell, e *event) { render.Text(c, e.Router) }, Notable: func(*event) bool { return nameRouters }},
		{Key: "where", Write: func(c *render.Cell, e *event) { render.Text(c, cmp.Or(e.Place, "no circuit")) }},
		{Key: "count", Write: func(c *render.Cell, e *event) { c.Int(int64(len(e.changes))) }},
		{Key: "who", Write: func(c *render.Cell, e *event) {
			render.Text(c, query.Few(e.changes, fewInACell, func(ch *impact.Change) string { return whoAndWhat(ch, nameRouters) }))
		}},
	}}
	return sheet.Write(w, o, eventsOf(changes))
}

// fewInACell is how many items of a list a table names.
const fewInACell = 3

func whoAndWhat(ch *impact.Change, nameRouters bool) string {
	who := nameOf(ch.Subscriber())
	transition := func(of func(*router.Subscriber) string) string {
		return fmt.Sprintf("%s (%s -> %s)", who, cmp.Or(of(ch.Before), "none"), cmp.Or(of(ch.After), "none"))
	}
	switch ch.Kind {
	case impact.Fault:
		return fmt.Sprintf("%s (%v)", who, ch.After.Status())
	case impact.Address:
		addresses := func(s *router.Subscriber) string {
			return query.Few(s.Addresses(), fewInACell, func(a router.Address) string { return a.IP.String() })
		}
		if addresses(ch.Before) == addresses(ch.After) {
			return who + " (its subnet or host route)"
		}
		return transition(addresses)
	case impact.Route:
		if !ch.Before.KnowsRoutes() || !ch.After.KnowsRoutes() {
			return transition(func(s *router.Subscriber) string { return query.Plural(s.Service().Prefixes(), "route", "routes") })
		}
		return fmt.Sprintf("%s (%s)", who, routeChange(ch.Before.Service().Routes, ch.After.Service().Routes))
	case impact.Limit:
		return transition(limitsOf)
	case impact.Moved:
		return transition(func(s *router.Subscriber) string {
			if nameRouters {
				return s.Snapshot.Router + " " + wayOf(s)
			}
			return wayOf(s)
		})
	}
	return who
}

func routeChange(before, after []netip.Prefix) string {
	var parts []string
	add := func(verb string, these, others []netip.Prefix) {
		only := slices.DeleteFunc(slices.Clone(these), func(p netip.Prefix) bool {
			_, shared := slices.BinarySearchFunc(others, p, netip.Prefix.Compare)
			return shared
		})
		if len(only) > 0 {
			parts = append(parts, verb+" "+query.Few(only, fewInACell, netip.Prefix.String))
		}
	}
	add("lost", before, after)
	add("gained", after, before)
	return strings.Join(parts, "; ")
}
