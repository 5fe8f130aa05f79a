package watch

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// Kind is a kind of event.
type Kind string

// The kinds. Those from Created on are about an interface, and have no address.
const (
	New      Kind = "new"
	MAC      Kind = "mac"
	Gone     Kind = "gone"
	Flapping Kind = "flapping"

	Created   Kind = "created"
	Destroyed Kind = "destroyed"
	Renamed   Kind = "renamed"
	Up        Kind = "up"
	Down      Kind = "down"
)

// Event is one change.
type Event struct {
	join.Row
	Time    time.Time
	Kind    Kind
	OldMAC  parse.MAC
	OldName []byte
	Reread  bool // it was found by reading the table, some time after it happened

	// For Flapping: how many changes were held back, and the last of them.
	Count int
	Last  Kind

	link *link
}

// NewPrinter returns a function that writes events as lines, and flushes them.
func NewPrinter(w io.Writer, o render.Options) (func([]Event) error, error) {
	switch {
	case o.Format == render.Table && len(o.Columns) > 0:
		return nil, errors.New("watch takes --columns only with -o jsonl or csv")
	case o.Format == render.Table:
		return func(events []Event) error {
			var text []byte
			for i := range events {
				text = append(render.AppendPrintable(text, events[i].String()), '\n')
			}
			_, err := w.Write(text)
			return err
		}, nil
	case o.Format == render.JSON: // an array would never end
		o.Format = render.JSONLines
	}
	stream, err := sheet().Stream(w, o)
	return func(events []Event) error {
		for i := range events {
			stream.Row(&events[i])
		}
		return stream.Flush()
	}, err
}

func (e *Event) String() string {
	words := []string{fmt.Sprintf("%s %-9s", e.Time.Format(time.DateTime), e.Kind)}
	add := func(when bool, format string, args ...any) {
		if when {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	add(e.IP.IsValid(), "%v", e.IP)
	add(len(e.OldMAC) > 0, "%v ->", e.OldMAC)
	add(len(e.MAC) > 0, "%v", e.MAC)
	add(e.State == join.StateLocal || e.State == join.StateStatic || e.State == join.StatePeer, "%v", e.State)
	add(e.IP.IsValid(), "on")
	add(len(e.OldName) > 0, "%s ->", e.OldName)
	add(e.Interface != nil, "%s", e.InterfaceName())
	add(e.Interface == nil, "index %d", e.Index)
	add(e.Circuit().Known(), "circuit %v", e.Circuit())
	add(e.Count > 0, "(%d more changes, last: %s)", e.Count, e.Last)
	add(e.Reread, "(found on re-reading)")
	return strings.Join(words, " ")
}

func sheet() *render.Sheet[Event] {
	keys := strings.Fields("time event ip mac old_mac state flags interface old_interface ifindex link node node_id node_type trunk tags note count last source")
	own := []render.Column[Event]{
		{Key: "time", Write: func(c *render.Cell, e *Event) { c.Word(e.Time.UTC().Format("2006-01-02T15:04:05.000Z")) }},
		{Key: "event", Write: func(c *render.Cell, e *Event) { c.Word(string(e.Kind)) }},
		{Key: "old_mac", Write: func(c *render.Cell, e *Event) { render.Text(c, e.OldMAC.String()) }},
		{Key: "old_interface", Write: func(c *render.Cell, e *Event) { render.Text(c, e.OldName) }},
		{Key: "last", Write: func(c *render.Cell, e *Event) { render.Text(c, e.Last) }},
		{Key: "count", Write: func(c *render.Cell, e *Event) {
			if e.Count > 0 {
				c.Int(int64(e.Count))
			}
		}},
		{Key: "source", Write: func(c *render.Cell, e *Event) {
			if e.Reread {
				c.Word("table")
			} else {
				c.Word("event")
			}
		}},
	}
	shared := render.Adapt(view.List(nil).Columns, "", func(e *Event) *join.Row { return &e.Row })
	return &render.Sheet[Event]{Columns: slices.Concat(own, shared), JSON: keys, CSV: keys}
}
