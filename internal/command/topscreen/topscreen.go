// Package topscreen runs the top command on a terminal. Samples are taken in the background, so that a key acts at once.
package topscreen

import (
	"context"
	"time"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/plumbing/terminal"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/top"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/router"
)

const help = "q quit  g group  r read again  sort: b busiest  i in  o out  l load  d drops"

// sortKeys has the order that each key of the keyboard chooses. Every grouping has these columns.
var sortKeys = map[byte]string{'b': "-rate", 'i': "-rate_in", 'o': "-rate_out", 'l': "-load", 'd': "-loss"}

// Screen is one run of the command.
type Screen struct {
	Terminal *terminal.Terminal
	Router   *router.Router
	Question *ask.Top
	Interval time.Duration
	// Count is the samples to take, or zero for no end.
	Count int

	shown        view.TopScreen
	outcome      query.Outcome
	samples      chan sample
	stopSampling context.CancelFunc
}

type sample struct {
	subscribers []router.Metered
	outcome     query.Outcome
	err         error
}

// Run shows a meter's samples until a key, the count or the context ends it. It closes the terminal, and returns what there was to say.
func (s *Screen) Run(ctx context.Context, meter *ask.TopMeter) (query.Outcome, error) {
	defer s.close()
	s.shown = view.TopScreen{By: s.Question.By, Sort: s.Question.Sort, Columns: s.Question.Columns, Help: help}
	s.show(sample{subscribers: top.SubscribersOf(meter.First), outcome: meter.Outcome})
	s.startSampling(ctx, meter)
	defer func() { s.stopSampling() }()
	for taken := 0; ; {
		err := s.Terminal.Draw(s.shown.Lines)
		if err != nil {
			return s.outcome, err
		}
		if taken == s.Count && s.Count > 0 {
			// The alternate screen goes when the terminal is closed, and the last sample should stay to be read.
			return s.outcome, s.Terminal.CloseWith(s.shown.Lines)
		}
		select {
		case <-ctx.Done():
			return s.outcome, nil
		case <-s.Terminal.Resized:
		case <-s.Terminal.StopAsked:
			err = s.Terminal.Suspend()
		case <-s.Terminal.Continued:
			err = s.Terminal.Resume()
		case key, open := <-s.Terminal.Keys:
			if !open || key == 'q' || key == terminal.ControlC || key == terminal.ControlBackslash {
				return s.outcome, nil
			}
			err = s.press(ctx, key)
		case next := <-s.samples:
			if ctx.Err() != nil {
				return s.outcome, nil // A signal ends the screen, also if the sampler saw it first.
			}
			err = next.err
			if err == nil {
				s.show(next)
				taken++
			}
		}
		if err != nil {
			return s.outcome, err
		}
	}
}

// close drops the error, since a terminal that cannot be restored has hung up and shows no message either.
func (s *Screen) close() { _ = s.Terminal.Close() }

func (s *Screen) show(next sample) {
	s.outcome = next.outcome
	s.shown.Subscribers = next.subscribers
	s.shown.Warnings = nil
	for _, fault := range next.outcome.Faults {
		s.shown.Warnings = append(s.shown.Warnings, fault.Error())
	}
	s.shown.Warnings = append(s.shown.Warnings, next.outcome.Warnings...)
}

func (s *Screen) press(ctx context.Context, key byte) error {
	switch {
	case key == terminal.ControlZ:
		return s.Terminal.SuspendJob()
	case key == 'r':
		s.stopSampling()
		s.startSampling(ctx, nil)
		s.shown.Warnings = []string{"reading everything again"}
	case key == 'g':
		s.regroup()
	case sortKeys[key] != "":
		s.shown.Sort = []string{sortKeys[key]}
	}
	return nil
}

// regroup goes to the next grouping, and keeps the order if that has its keys. Named columns are for the grouping that was asked for.
func (s *Screen) regroup() {
	s.shown.By, s.shown.Columns = s.shown.By.Next(), nil
	if s.shown.By == s.Question.By {
		s.shown.Columns = s.Question.Columns
	}
	if view.Top(s.shown.By).Sort(nil, s.shown.Sort) != nil {
		s.shown.Sort = nil
	}
}

// startSampling takes samples in the background. With no meter, it first reads the router again.
func (s *Screen) startSampling(ctx context.Context, meter *ask.TopMeter) {
	samples := make(chan sample)
	ctx, s.stopSampling = context.WithCancel(ctx)
	s.samples = samples
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				s.close() // A panic here would end the program without the deferred calls of Run.
				panic(cause)
			}
		}()
		var next sample
		if meter == nil {
			meter, next.err = s.Question.Start(ctx, s.Router)
		}
		// The first rates should not be long in coming.
		for wait := min(s.Interval, time.Second); ; wait = s.Interval {
			if next.err == nil {
				next.subscribers, next.err = meter.Next(ctx, wait)
				next.outcome = meter.Outcome
			}
			select {
			case samples <- next:
			case <-ctx.Done():
				return
			}
		}
	}()
}
