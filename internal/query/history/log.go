package history

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"path/filepath"
	"slices"
	"sort"
	"time"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/watchlog"
)

// mostComplaints is how many damaged places of one file are named.
const mostComplaints = 3

// These are what the formats differ in.
const (
	// firstWithRoutes is also the first format that says when names were confirmed.
	firstWithRoutes = 2
	// oldReadingInterval is how often a watcher of format 1 read the descriptions and circuits.
	oldReadingInterval = time.Minute
)

// entryKey names an entry or a route. One address can be on several interfaces.
type entryKey struct {
	ip         netip.Addr
	prefix     netip.Prefix
	index, fib uint16
}

func keyOf(rec *watchlog.Record) entryKey {
	if rec.Prefix.IsValid() {
		return entryKey{prefix: rec.Prefix, index: rec.Index, fib: fibOf(rec).Number}
	}
	return entryKey{ip: rec.IP, index: rec.Index}
}

func isEnd(kind watchlog.Kind) bool { return kind == watchlog.Gone || kind == watchlog.Unrouted }

// run is the part of a log from a start mark to a stop mark, or to where it breaks off.
type run struct {
	isPolled bool
	// isOld says that the run has format 1.
	isOld bool
	// confirmed is the time up to which descriptions and circuits are proven.
	confirmed time.Time
	// isBlind says that the key is a circuit, and that the run has none.
	isBlind bool
	// heard are the times that the marks so far vouch for, in order. Unless the watcher is deaf, the last one still grows.
	heard  []span
	isDeaf bool
	// open are the stays that have begun, and ended are those that wait for a mark to vouch for their end.
	open  map[entryKey]Stay
	ended []Stay
	// unconfirmed are the ended stays that wait for a mark to confirm their names.
	unconfirmed []Stay
	routing     routing
	// unsure has the lines that began the entries' flapping.
	unsure map[entryKey]watchlog.Record
	hidden map[entryKey]hiddenHolder
	// isSequel says that the run took its table over from the one before, as at a rotation, and did not read it anew.
	isSequel bool
}

// replay follows one file. It implements [watchlog.Visitor].
type replay struct {
	*Question
	name string
	// router is that of the last start mark, and before the first one the name of the file.
	router string
	// run is nil where no start mark vouches for the lines.
	run         *run
	hasStart    bool
	hasRecord   bool
	complaints  int
	firstDamage error
	err         error
}

// AddLog adds a log that is not compressed, or the output of "watch -o jsonl".
func (q *Question) AddLog(name string, log io.Reader) error {
	r := &replay{Question: q, name: name, router: filepath.Base(name)}
	lines, err := watchlog.Scan(log, q.key.lineFilter(), r)
	r.endRun()
	// What comes before a cut is sound. A wrong checksum casts doubt on every line, and is an error.
	if errors.Is(err, io.ErrUnexpectedEOF) {
		q.outcome.Merge(query.Outcome{Status: query.StatusError, Faults: []error{fmt.Errorf("%s: the compressed data is cut short, at %w", name, err)}})
		err = nil
	}
	switch {
	case r.err != nil:
		return r.err
	case err != nil:
		return fmt.Errorf("%s: %w", name, err)
	case r.complaints > 1 && !r.hasRecord:
		return fmt.Errorf("%s: %w; no line of the file can be read", name, r.firstDamage)
	case r.complaints > mostComplaints:
		q.outcome.Warn("%s has %s", name, query.Plural(r.complaints-mostComplaints, "more damaged place", "more damaged places"))
	}
	if !r.hasStart && lines > 0 {
		q.outcome.Warn("%s has no start mark, so it shows only when entries were noticed; keep a log with watch --log", name)
		q.vouch(r.router, never)
	}
	return nil
}

// Damage ends the run, because the lost line may have ended any stay.
func (r *replay) Damage(line int, cause error) {
	r.isDamaged, r.firstDamage = true, cmp.Or(r.firstDamage, fmt.Errorf("line %d: %w", line, cause))
	r.complaints++
	if r.complaints <= mostComplaints {
		r.outcome.Warn("%s: line %d: %v; the log vouches for nothing from there to its next start mark", r.name, line, cause)
	}
	if r.run != nil {
		r.hear(r.router, r.run.last().until.Add(tick)) // The log goes on, so no stay is known to be going on.
	}
	r.endRun()
}

func (r *replay) Record(line int, rec *watchlog.Record) error {
	r.hasRecord = true
	if r.begins.IsZero() {
		r.begins = rec.Time
	}
	if run := r.run; run != nil && !run.isDeaf && rec.Kind.IsMark() && rec.Kind != watchlog.Start {
		if silence := rec.Time.Sub(run.last().until); silence > watchlog.LongestSilence {
			r.Damage(line, fmt.Errorf("the beats of the %v before it are missing", silence.Round(time.Second)))
		}
	}
	switch rec.Kind {
	case watchlog.Start:
		r.endRun()
		r.startRun(rec)
	case watchlog.Beat, watchlog.Lost, watchlog.Resumed, watchlog.Stop:
		if r.run != nil {
			r.mark(line, rec)
		}
	case watchlog.Present, watchlog.New, watchlog.MAC, watchlog.Gone, watchlog.Routed, watchlog.Unrouted:
		r.change(rec)
	case watchlog.Unfollowed, watchlog.Followed:
		if r.run != nil {
			r.noteGap(rec)
		}
	case watchlog.Unsure, watchlog.Flapping:
		r.flap(rec)
	}
	return r.err
}

func (r *replay) startRun(rec *watchlog.Record) {
	r.hasStart = true
	if rec.Router != "" {
		r.router = string(rec.Router)
	}
	r.run = &run{
		isPolled: rec.PollSeconds > 0, isBlind: rec.NoCircuits && r.key.Circuit != nil, heard: []span{{rec.Time, rec.Time}},
		open: map[entryKey]Stay{}, unsure: map[entryKey]watchlog.Record{}, hidden: map[entryKey]hiddenHolder{}, isSequel: rec.Reason != "",
		isOld: rec.Format < firstWithRoutes, confirmed: rec.Confirmed, routing: newRouting(),
	}
}

func (run *run) last() *span { return &run.heard[len(run.heard)-1] }

func (r *replay) mark(line int, rec *watchlog.Record) {
	run := r.run
	switch isLater := rec.Time.After(run.last().until); {
	case rec.Kind == watchlog.Resumed && rec.Time.Before(run.last().until):
		r.outcome.Warn("%s: line %d: the clock was set back from %s to %s, so the times between occur twice",
			r.name, line, FormatTime(run.last().until), FormatTime(rec.Time))
		r.restartClock(rec.Time)
		run = r.run
	case rec.Kind == watchlog.Resumed:
		run.heard, run.isDeaf = append(run.heard, span{rec.Time, rec.Time}), false
	case !run.isDeaf && isLater:
		run.last().until = rec.Time
	}
	run.isDeaf = run.isDeaf || rec.Kind == watchlog.Lost
	if rec.Confirmed.After(run.confirmed) {
		run.confirmed = rec.Confirmed
		run.ended, run.unconfirmed = append(run.ended, run.unconfirmed...), run.unconfirmed[:0]
	}
	if rec.Kind == watchlog.Stop {
		r.endRun()
		return
	}
	waiting := run.ended[:0]
	for _, s := range run.ended {
		switch {
		case s.Until.After(run.last().until) && s.Until.Sub(rec.Time) < watchlog.LongestSilence:
			waiting = append(waiting, s)
		case run.outlastsName(&s):
			run.unconfirmed = append(run.unconfirmed, s)
		default:
			r.keepHeardParts(s)
		}
	}
	run.ended = waiting
}

// outlastsName reports whether a stay goes on after the last reading that confirmed its description and circuit.
func (run *run) outlastsName(s *Stay) bool {
	return !run.isOld && s.isNamed() && s.Until.After(run.confirmed)
}

// restartClock goes on with the same entries in a new run, since the times of one run must be in order.
func (r *replay) restartClock(now time.Time) {
	old := r.run
	r.endRun()
	r.run = &run{isPolled: old.isPolled, isBlind: old.isBlind, heard: []span{{now, now}}, open: old.open, unsure: old.unsure}
	r.run.isOld, r.run.routing, r.run.hidden = old.isOld, newRouting(), old.hidden
	for key, h := range old.hidden {
		old.hidden[key] = hiddenHolder{now, h.why}
	}
	for key, c := range old.routing.since {
		r.run.routing.since[key] = claim{c.level, now}
	}
	for g := range old.routing.unfollowed {
		r.run.routing.unfollowed[g] = now
	}
	for key, s := range old.open {
		s.From = now
		old.open[key] = s
	}
	for key, rec := range old.unsure {
		rec.Since = now
		old.unsure[key] = rec
	}
}

// change follows a line about one entry or route.
func (r *replay) change(rec *watchlog.Record) {
	isOfTable := rec.Kind == watchlog.Present || rec.Kind == watchlog.Routed && rec.Since.IsZero()
	// The first release of watch wrote neither "since" nor a table, and guessed the circuit of a new vlan(4).
	if rec.Since.IsZero() {
		rec.Since = rec.Time
		if !isOfTable {
			rec.Trunk, rec.Tags = "", nil
		}
	}
	if rec.IsUnconfirmed() {
		rec.Trunk, rec.Tags = "", nil // The watcher could not read netgraph, which may add tags.
	}
	stay := stayOf(rec.Holder, rec.State, r.router, rec.Time)
	stay.FIB = fibOf(rec)
	if rec.Prefix.IsValid() {
		stay = r.key.routeStay(stay, rec.Prefix)
	} else {
		stay.fit = r.key.fit(&stay.Holder)
	}
	matches := stay.fit != match.NoFit && !rec.Elsewhere
	if r.run == nil {
		if matches {
			stay.Proof = Glimpsed
			r.keepOrFail(stay)
		}
		return
	}
	if l, holdsKey := r.key.levelOf(rec); holdsKey && !r.run.isOld {
		r.run.routing.follow(l, rec)
		if !isOfTable {
			r.doubt(span{rec.Since, rec.Time}, changing)
		}
	}
	r.followHidden(rec)
	stay.isTakenOver = isOfTable && r.run.isSequel
	key := keyOf(rec)
	old, wasOpen := r.run.open[key]
	if wasOpen {
		delete(r.run.open, key)
		// Only these kinds say when a stay ended. Any other shows that its end is missing.
		if isEnd(rec.Kind) || rec.Kind == watchlog.MAC {
			old.Until = rec.Since
		} else {
			old.Proof = Glimpsed
			r.doubt(span{old.From, rec.Time}, changing)
		}
		r.run.ended = append(r.run.ended, old)
	}
	if (wasOpen || matches) && !isOfTable {
		r.doubt(span{rec.Since, rec.Time}, changing)
	}
	if matches && !isEnd(rec.Kind) {
		r.run.open[key] = stay
	}
	if run := r.run; max(len(run.open)+len(run.ended)+len(run.unconfirmed), len(run.routing.stays), run.routing.count) > MostStays {
		r.err = ErrTooManyStays
	}
}

// flap follows the lines around the changes that the watcher only counted.
func (r *replay) flap(rec *watchlog.Record) {
	if r.run == nil {
		return
	}
	key := keyOf(rec)
	began, isUnsure := r.run.unsure[key]
	switch {
	case rec.Kind == watchlog.Flapping && isUnsure:
		delete(r.run.unsure, key)
		r.endFlapping(&began, rec.Time)
	case rec.Kind == watchlog.Unsure && !isUnsure && r.key.mayMatch(rec):
		r.run.unsure[key] = *rec
		r.isRough = r.isRough || rec.MAC == ""
	}
}

func (r *replay) endFlapping(began *watchlog.Record, end time.Time) {
	during := span{began.Since, end}
	r.doubt(during, changing)
	if l, holdsKey := r.key.levelOf(began); holdsKey {
		r.run.routing.add(l, during)
	}
}

// endRun ends every stay at the last time that a mark vouches for.
func (r *replay) endRun() {
	run := r.run
	if run == nil {
		return
	}
	end := run.last().until
	whole := span{run.heard[0].from, end}
	unconfirmed := span{run.confirmed.Add(tick), end}.within(whole)
	if run.isOld {
		unconfirmed = span{end.Add(-oldReadingInterval), end}.within(whole)
	}
	r.hear(r.router, end)
	for _, s := range run.open {
		s.Until, s.openAt = end, end
		s.hasOldName = run.isOld && s.isNamed() && s.span().within(unconfirmed).overlaps(r.asked)
		r.keepHeardParts(s)
	}
	for _, s := range slices.Concat(run.ended, run.unconfirmed) {
		r.keepHeardParts(s)
	}
	for _, began := range run.unsure {
		r.endFlapping(&began, end)
	}
	for _, h := range run.hidden {
		r.doubt(span{h.from, end}, h.why)
	}
	r.keepLongestMatches(whole)
	r.doubt(unconfirmed, notConfirmed)
	if run.isOld && r.key.addresses.IsValid() {
		r.doubt(whole, noRoutesInLog)
	}
	for _, heard := range run.heard {
		// A start mark alone vouches for nothing, since its table may be cut short.
		if !heard.until.After(heard.from) {
			heard = never
		}
		r.vouch(r.router, heard)
		if run.isBlind {
			r.doubt(heard, "the log was kept without circuits")
			r.isRough = true
		}
		r.isPolled = r.isPolled || run.isPolled && (heard.overlaps(r.asked) || r.asked == always)
	}
	r.run = nil
}

// keepHeardParts keeps the parts of a stay that the marks vouch for. A stay with no such part was only glimpsed.
func (r *replay) keepHeardParts(s Stay) {
	if r.run.outlastsName(&s) {
		r.doubt(span{r.run.confirmed.Add(tick), s.Until}.within(s.span()), notConfirmed)
		s.Until = r.run.confirmed
	}
	heard, isProven := r.run.heard, false
	first := sort.Search(len(heard), func(i int) bool { return !heard[i].until.Before(s.From) })
	for _, h := range heard[first:] {
		if h.from.After(s.Until) || s.Until.Before(s.From) || s.Proof == Glimpsed {
			break
		}
		isProven = true
		r.add(s.during(s.span().within(h)))
	}
	switch {
	case isProven:
	case s.isTakenOver: // Nothing was noticed then, and the holder may already have been another.
		r.doubt(span{s.From, s.From}, onlyTakenOver)
	default:
		s.Until, s.Proof = s.From, Glimpsed
		r.add(s)
	}
}

// add keeps a stay, or holds it back if a longer route can take some of its time.
func (r *replay) add(s Stay) {
	if r.key.isWithin(s.Prefix) {
		r.run.routing.stays = append(r.run.routing.stays, s)
	} else {
		r.keepOrFail(s)
	}
}

func (r *replay) keepOrFail(s Stay) {
	if r.err == nil {
		r.err = r.keep(s)
	}
}
