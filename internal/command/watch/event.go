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
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// Kind is a kind of event.
type Kind string

// These are the kinds. Those from Created on are about an interface, and have no address.
const (
	Present  Kind = "present" // Present is an entry that was there at the start.
	New      Kind = "new"
	MAC      Kind = "mac"
	Changed  Kind = "changed" // Changed is an entry with another description, circuit, tunnel or bridge member.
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
	// Time is when the change was noticed, and Since is the last time known to be before it.
	Time, Since time.Time
	Kind        Kind
	OldMAC      parse.MAC
	OldName     []byte
	// Reread says that the change was found by asking the kernel, which had not announced it.
	Reread bool

	// Count is how many changes a Flapping event stands for, and Last is the last of them.
	Count int
	Last  Kind

	link *link
	// entry is nil if the event is about the interface.
	entry *entry
	// before is the entry as it was last reported, for the kinds MAC and Changed.
	before *join.Row
	// confirmed, if set, is the time up to which the description and the circuit of before are proven.
	confirmed time.Time
	// isUnsettled says that a session has gone before its description was final.
	isUnsettled bool
	// held counts the changes that are being held back as flapping, this one included.
	held int
}

func (e *Event) source() string {
	if e.Reread {
		return "table"
	}
	return "event"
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
	case o.Format == render.JSON:
		o.Format = render.JSONLines // An array would never end.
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
	words := []string{fmt.Sprintf("%s %-9s", e.Time.Format(time.DateTime+"Z07:00"), e.Kind)}
	add := func(when bool, format string, args ...any) {
		if when {
			words = append(words, fmt.Sprintf(format, args...))
		}
	}
	add(e.IP.IsValid(), "%v", e.IP)
	add(len(e.OldMAC) > 0, "%v ->", e.OldMAC)
	add(len(e.MAC) > 0, "%v", e.MAC)
	add(e.State == join.StateLocal || e.State == join.StateStatic || e.State == join.StatePeer, "%v", e.State)
	add(e.entry != nil, "on")
	add(len(e.OldName) > 0, "%s ->", e.OldName)
	add(e.Interface != nil, "%s", e.InterfaceName())
	add(e.Interface == nil, "index %d", e.Index)
	add(e.Circuit().Known(), "circuit %v", e.Circuit())
	if e.Port != nil {
		add(e.Port.Tunnel.IsValid(), "tunnel %v", e.Port.Tunnel)
	}
	add(e.Count > 0, "(%d more changes, last: %s)", e.Count, e.Last)
	add(e.Reread && e.Kind != Present, "(found on re-reading)")
	// The description comes last, so that nothing in it can pass for another part of the line.
	add(e.Interface.Description() != "", `"%s"`, e.Interface.Description())
	return strings.Join(words, " ")
}

func sheet() *render.Sheet[Event] {
	keys := strings.Fields("time event ip mac old_mac state flags interface old_interface ifindex link node node_id node_type trunk tags note count last source")
	// The default columns of CSV are fixed, so the later keys are only in JSON.
	laterKeys := strings.Fields("description transport tunnel fib member since")
	own := []render.Column[Event]{
		{Key: "time", Write: func(c *render.Cell, e *Event) { c.Word(e.Time.UTC().Format(watchlog.TimeLayout)) }},
		{Key: "since", Write: func(c *render.Cell, e *Event) { c.Word(e.Since.UTC().Format(watchlog.TimeLayout)) }},
		{Key: "event", Write: func(c *render.Cell, e *Event) { c.Word(string(e.Kind)) }},
		{Key: "old_mac", Write: func(c *render.Cell, e *Event) { render.Text(c, e.OldMAC.String()) }},
		{Key: "old_interface", Write: func(c *render.Cell, e *Event) { render.Text(c, e.OldName) }},
		{Key: "last", Write: func(c *render.Cell, e *Event) { render.Text(c, e.Last) }},
		{Key: "count", Write: func(c *render.Cell, e *Event) {
			if e.Count > 0 {
				c.Int(int64(e.Count))
			}
		}},
		{Key: "source", Write: func(c *render.Cell, e *Event) { c.Word(e.source()) }},
	}
	shared := render.Adapt(view.List(nil).Columns, "", func(e *Event) *join.Row { return &e.Row })
	return &render.Sheet[Event]{Columns: slices.Concat(own, shared), JSON: slices.Concat(keys, laterKeys), CSV: keys}
}
