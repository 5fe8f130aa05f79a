package watch

import (
	"time"

	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/join"
)

const (
	beatEvery = 15 * time.Second
	// beatAfterChange is how soon a beat follows a change. The pause then doubles, up to beatEvery. A log
	// is known to be complete only up to its last mark, so an early beat limits what a crash leaves unknown.
	beatAfterChange = 2 * time.Second
	// longestStep is the most that may lie between two reads from the kernel. After a longer
	// time the watcher was stopped or the clock was set, and the log shows a gap.
	longestStep = 30 * time.Second
)

// journal turns events into the lines of a log, and adds the marks that say for which times the log is complete.
type journal struct {
	file *watchlog.File
	// completeUntil is the time up to which every change is written, and marked is that of the last mark.
	completeUntil, marked time.Time
	// changed is when the table was last written or changed.
	changed     time.Time
	lacksEvents bool
	// lacksCircuits is what the last start mark said.
	lacksCircuits bool
	// confirmed returns the time up to which the lines have every description and circuit right.
	confirmed func() time.Time
	// lastConfirmed is what the last mark said of that.
	lastConfirmed time.Time
	// routes are the lines about routes that the next write adds.
	routes []*watchlog.Record
}

func (j *journal) mark(kind watchlog.Kind, reason string) {
	mark := watchlog.Record{Time: j.completeUntil, Kind: kind, Reason: reason}
	if kind != watchlog.Lost && (kind != watchlog.Stop || !j.lacksEvents) {
		mark.Confirmed = earliest(j.confirmed().Round(0), j.completeUntil)
		j.lastConfirmed = mark.Confirmed
	}
	j.file.Add(&mark)
	j.marked, j.lacksEvents = j.completeUntil, kind == watchlog.Lost
}

// start begins a run with the whole table, so that the run can be read without any other.
func (j *journal) start(mark watchlog.Record, table []Event, routes []*watchlog.Record, lacksEvents bool) {
	mark.Time, mark.Kind, mark.Format = j.completeUntil, watchlog.Start, watchlog.Version
	j.file.Add(&mark)
	j.lacksCircuits = mark.NoCircuits
	for i := range table {
		e := &table[i]
		e.Time, e.Since = j.completeUntil, j.completeUntil
		if e.held > 0 {
			j.add(watchlog.Unsure, e, &e.Row)
		} else {
			j.add(watchlog.Present, e, &e.Row)
		}
	}
	for _, line := range routes {
		line.Time = j.completeUntil
		j.file.Add(line)
	}
	if lacksEvents {
		j.mark(watchlog.Lost, "")
	} else {
		j.mark(watchlog.Beat, "")
	}
	j.changed = j.completeUntil
	j.file.Sync()
}

func (j *journal) stop(reason string) {
	j.mark(watchlog.Stop, reason)
	j.file.Sync()
}

// fail ends the run with a mark that confirms nothing new, since what the last reading found may not be written.
func (j *journal) fail(cause error) {
	j.file.Add(&watchlog.Record{Time: j.completeUntil, Kind: watchlog.Stop, Reason: cause.Error()})
	j.file.Sync()
}

// write adds events. With them, every change up to completeUntil is written unless events were lost.
func (j *journal) write(events []Event, completeUntil time.Time, lacksEvents bool) {
	completeUntil = completeUntil.Round(0) // This drops the monotonic clock, so that a step of the wall clock shows.
	if step := completeUntil.Sub(j.completeUntil); !j.lacksEvents && (lacksEvents || step > longestStep || step < -time.Second) {
		j.mark(watchlog.Lost, "")
	}
	for i := range events {
		j.record(&events[i])
	}
	if len(events) > 0 {
		j.changed = events[len(events)-1].Time
	}
	for _, line := range j.routes {
		j.file.Add(line)
		j.changed = line.Time
	}
	j.routes = nil
	if !lacksEvents {
		j.completeUntil = completeUntil
	}
	switch {
	case !lacksEvents && j.lacksEvents:
		j.mark(watchlog.Resumed, "")
		j.changed = completeUntil
	case !lacksEvents && completeUntil.Sub(j.marked) >= j.pause():
		j.mark(watchlog.Beat, "")
	default:
		j.file.Flush()
		return
	}
	j.file.Sync()
}

// pause returns the time from the last mark to the next beat.
func (j *journal) pause() time.Duration {
	return min(max(j.marked.Sub(j.changed), beatAfterChange), beatEvery)
}

// markReading writes a beat at once if a reading has confirmed as much time as lies between two beats.
func (j *journal) markReading() {
	if !j.lacksEvents && earliest(j.confirmed(), j.completeUntil).Sub(j.lastConfirmed) >= j.pause() {
		j.mark(watchlog.Beat, "")
		j.file.Sync()
	}
}

// record writes an event so that each stay of an entry begins and ends with a line
// that has all of its values. A reader can then find both by any one of them.
func (j *journal) record(e *Event) {
	switch {
	case e.held > 1, e.held == 1 && e.entry == nil:
	case e.entry == nil:
		j.add(watchlog.Kind(e.Kind), e, &e.Row)
	case e.Kind == Flapping:
		j.add(watchlog.Flapping, e, &e.Row)
		if e.Last != Gone {
			j.add(watchlog.New, e, &e.Row)
		}
	case e.Kind == MAC && e.held == 0 && e.hasSameDetails():
		j.add(watchlog.MAC, e, &e.Row)
	default:
		if e.before != nil {
			e.Since = e.lastNamed()
			j.add(watchlog.Gone, e, e.before)
		}
		// A session that ended before its name could be read may have been anybody's.
		if e.isUnsettled && e.held == 0 && e.before.Interface.Description() == "" {
			whole := *e
			whole.Since, whole.Last = e.entry.absent, Gone
			j.add(watchlog.Unsure, &whole, e.before)
			j.add(watchlog.Flapping, &whole, e.before)
		}
		if e.gainsDetails() {
			e.Since = e.entry.absent // The entry may have had that description or circuit all along.
		}
		if e.held > 0 {
			j.add(watchlog.Unsure, e, &e.Row)
		} else if e.Kind != Gone {
			j.add(watchlog.New, e, &e.Row)
		}
	}
}

// lastNamed returns the last time at which an entry is known to have been as it was last reported.
// Its description or circuit may have changed unannounced before the event.
func (e *Event) lastNamed() time.Time {
	if e.confirmed.IsZero() || e.before.Interface.Description() == "" && !hasCircuitOrTunnel(e.before.Port) {
		return e.Since
	}
	return earliest(e.Since, e.confirmed)
}

// gainsDetails reports whether an entry was reported with no description or circuit, and now has one.
func (e *Event) gainsDetails() bool {
	return e.Kind == Changed &&
		(e.before.Interface.Description() == "" && e.Interface.Description() != "" || !hasCircuitOrTunnel(e.before.Port) && hasCircuitOrTunnel(e.Port))
}

// hasSameDetails reports whether an entry has the interface, description and port that it was last reported with.
func (e *Event) hasSameDetails() bool {
	return e.before != nil && e.before.Interface != nil && e.Interface != nil && sameNameAndDescription(e.before.Interface, e.Interface) &&
		!portChanged(e.before.Port, e.Port) && !portChanged(e.Port, e.before.Port)
}

func (j *journal) add(kind watchlog.Kind, e *Event, row *join.Row) {
	r := watchlog.Record{Time: e.Time, Kind: kind, Holder: watchlog.HolderOf(row), Index: row.Index, OldInterface: watchlog.Text(e.OldName)}
	if kind != watchlog.Present {
		r.Since, r.Source = e.Since, e.source()
	}
	switch kind {
	case watchlog.MAC:
		r.OldMAC = e.OldMAC.String()
	case watchlog.Flapping:
		r.Count, r.Last = e.Count, watchlog.Kind(e.Last)
	default:
	}
	if row.State != join.StateUnknown {
		r.State = row.State.String()
	}
	if row.Interface != nil && row.Interface.FIB.Known {
		r.FIB = &row.Interface.FIB.Number
	}
	if port := row.Port; port != nil {
		r.Transport, r.Member, r.Note = port.Transport.String(), watchlog.Text(memberOf(port)), watchlog.Text(port.Note)
	}
	if e.entry != nil && row.State != join.StateLocal {
		r.Note = watchlog.NoteOf(row.Interface, row.Port)
	}
	j.file.Add(&r)
}
