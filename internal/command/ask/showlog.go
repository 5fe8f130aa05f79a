package ask

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query/history"
	"github.com/ngarp/ngarp/internal/query/show"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/router"
)

// These bound what a log adds to the time of show.
const (
	// mostLogFiles is today and a week of daily files.
	mostLogFiles = 8
	// awaitedLogBytes is how much is searched however long that takes, so that a small log always gives the same answer.
	awaitedLogBytes = 8 << 20
	// largestLogFile bounds the memory, since a file is held while it is searched.
	largestLogFile = 64 << 20
	// patience divides the time that show took into how much longer it waits for the rest.
	patience = 5
)

// logFile is what one file says.
type logFile struct {
	begins  time.Time
	heard   []history.Span
	stays   map[string][]history.Stay
	doubted map[string]bool
}

// firstTime is a [watchlog.Visitor] that notes when a file begins.
type firstTime struct{ time.Time }

func (t *firstTime) Record(_ int, r *watchlog.Record) error {
	if t.IsZero() {
		t.Time = r.Time
	}
	return nil
}

func (*firstTime) Damage(int, error) {}

// endsBy returns the last time that the file vouches for, or now if that is earlier.
func (f *logFile) endsBy(now time.Time) time.Time {
	if len(f.heard) > 0 && f.heard[len(f.heard)-1].Until.Before(now) {
		return f.heard[len(f.heard)-1].Until
	}
	return now
}

// logSearch looks for keys in a log's files, newest first, while the router is being read.
type logSearch struct {
	keys  []string
	began time.Time
	stop  context.CancelFunc
	// awaited is closed once no more must be waited for, and done when the search has ended.
	awaited, done chan struct{}

	mu    sync.Mutex
	files []*logFile
	// err is errLogTooSlow until the search has ended.
	err error
}

// searchLog starts a search, which passes over the files that begin after now.
func searchLog(ctx context.Context, path string, keys []string, now time.Time) *logSearch {
	s := &logSearch{keys: keys, began: time.Now(), err: errLogTooSlow, awaited: make(chan struct{}), done: make(chan struct{})}
	ctx, s.stop = context.WithCancel(ctx)
	go func() {
		release := sync.OnceFunc(func() { close(s.awaited) })
		defer release()
		defer close(s.done)
		err := s.run(ctx, path, now, release)
		s.mu.Lock()
		defer s.mu.Unlock()
		s.err = err
	}()
	return s
}

func (s *logSearch) run(ctx context.Context, path string, now time.Time, release func()) error {
	paths := watchlog.Rotated(path)
	if len(paths) == 0 {
		return fmt.Errorf("%s: %w", path, os.ErrNotExist)
	}
	var content bytes.Buffer
	allowance, missing := int64(awaitedLogBytes/len(s.keys)), slices.Clone(s.keys)
	for _, path := range paths {
		if err := loadLog(&content, path, now, allowance, release); err != nil {
			return err
		}
		if content.Len() == 0 {
			continue
		}
		allowance -= int64(content.Len())
		f, err := s.search(ctx, path, content.Bytes())
		if err != nil {
			return err
		}
		s.mu.Lock()
		s.files = append(s.files, f)
		s.mu.Unlock()
		missing = slices.DeleteFunc(missing, func(key string) bool { return len(f.stays[key]) > 0 })
		if len(s.files) == mostLogFiles || len(missing) == 0 && s.files[0].endsBy(now).Sub(f.begins) >= show.Day {
			break
		}
	}
	return nil
}

// loadLog unpacks a file, or leaves the content empty if the file begins after now. It calls release once it is past the allowance.
func loadLog(content *bytes.Buffer, path string, now time.Time, allowance int64, release func()) error {
	content.Reset()
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	log, _ := OpenLog(file)
	if log == nil {
		return fmt.Errorf("%s is no log of watch --log", path)
	}
	buffered := bufio.NewReaderSize(log, watchlog.HeadSize)
	head, _ := buffered.Peek(watchlog.HeadSize) // A fault shows at the next read.
	var first firstTime
	if _, err := watchlog.Scan(bytes.NewReader(head), new(watchlog.LineFilter), &first); err == nil && first.Unix() > now.Unix() {
		return nil
	}
	if info, err := file.Stat(); err == nil {
		content.Grow(int(min(info.Size(), largestLogFile)) + bytes.MinRead)
	}
	if _, err = io.CopyN(content, buffered, max(allowance, 0)); err == nil {
		release()
		_, err = io.CopyN(content, buffered, largestLogFile)
	}
	switch {
	case err == nil:
		return fmt.Errorf("%s is too large for show; ngarp history reads it", path)
	case !errors.Is(err, io.EOF):
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func (s *logSearch) search(ctx context.Context, path string, content []byte) (*logFile, error) {
	f := &logFile{stays: map[string][]history.Stay{}, doubted: map[string]bool{}}
	for _, key := range s.keys {
		q, err := history.Prepare(history.Request{Key: key})
		if err == nil {
			err = q.AddLog(path, bytes.NewReader(content))
		}
		if err := errors.Join(err, ctx.Err()); err != nil {
			return nil, err
		}
		coverage := q.Coverage()
		if coverage.Begins.IsZero() {
			return nil, fmt.Errorf("%s has no start mark; keep a log with watch --log", path)
		}
		f.begins, f.heard = coverage.Begins, coverage.Heard
		// A fault without stays is history's refusal of a key, such as a part of a MAC.
		stays, outcome := q.Answer()
		if len(stays) > 0 || len(outcome.Faults) == 0 {
			f.stays[key], f.doubted[key] = stays, coverage.IsRough || len(stays) > 0 && len(outcome.Warnings) > 0
		}
	}
	return f, nil
}

// past ends the search, and returns what the files that were read whole say. It is nil if there are none.
func (s *logSearch) past(now time.Time) (*show.Past, error) {
	defer s.stop()
	deadline := time.After(time.Since(s.began) / patience)
	<-s.awaited
	select {
	case <-s.done:
	case <-deadline:
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.files) == 0 {
		return nil, s.err
	}
	p := &show.Past{Now: now, Begins: s.files[len(s.files)-1].begins, Stays: map[string][]history.Stay{}, Doubted: map[string]bool{}}
	for _, f := range slices.Backward(s.files) {
		p.Heard = append(p.Heard, f.heard...)
		for key, stays := range f.stays {
			p.Stays[key], p.Doubted[key] = history.Join(append(p.Stays[key], stays...)), p.Doubted[key] || f.doubted[key]
		}
	}
	if errors.Is(s.err, errLogTooSlow) {
		return p, nil
	}
	return p, s.err
}

const mayBeOffline = "a PPP user is found only while online, so they may not be dialled in"

var errLogTooSlow = errors.New("the log is too large to search at once; ngarp history reads it")

// consultLog adds to the cards and to the keys that found nobody what the log knows of them.
func (s *showing) consultLog(ctx context.Context, search *logSearch, snaps []*router.Snapshot, rows []show.Row) {
	var past *show.Past
	var err error
	missed := s.question.Missed()
	if search != nil && (len(missed) > 0 || s.printsCards() && slices.ContainsFunc(rows, func(row show.Row) bool { return row.Session() })) {
		past, err = s.pastOf(ctx, search, snaps[0])
	}
	if err != nil && (s.request.IsLogGiven || len(missed) > 0 && !errors.Is(err, os.ErrNotExist) && !errors.Is(err, os.ErrPermission)) {
		s.outcome.Warn("%v", err)
	}
	if past == nil {
		if s.question.MayHaveMissedCaller(snaps) {
			s.outcome.Warn(mayBeOffline)
		}
		return
	}
	for _, key := range missed {
		if text := past.LastSeen(key); text != "" {
			s.outcome.Warn("%s", text)
		}
	}
	for i := range rows {
		rows[i].Sessions = past.SessionsOf(&rows[i].Subscriber, search.keys)
	}
}

func (s *showing) pastOf(ctx context.Context, search *logSearch, snap *router.Snapshot) (*show.Past, error) {
	if snap.Live {
		return search.past(time.Now())
	}
	if !snap.Gaps.Has(part.Clocks) {
		return nil, fmt.Errorf("the log is not used, since %s does not say when it was taken", snap.Name)
	}
	// The search began before the capture's time was known. If files are newer than that, it starts again below them.
	now := time.Unix(snap.Clock.Unix, 0)
	past, err := search.past(now)
	if past != nil && slices.ContainsFunc(past.Heard, func(span history.Span) bool { return span.From.Unix() > now.Unix() }) {
		past, err = searchLog(ctx, s.request.Log, search.keys, now).past(now)
	}
	if past == nil && err == nil {
		err = fmt.Errorf("%s has nothing from before the capture", s.request.Log)
	}
	return past, err
}
