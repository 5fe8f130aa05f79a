package main

import (
	"fmt"
	"os/signal"
	"sync/atomic"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/apply"
	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/view"
)

func applyOptions(request ask.ApplyRequest, output ask.Output) apply.Options {
	return apply.Options{Prune: request.Prune, MaxRemove: request.MaxRemove, Output: output}
}

// dryRunLive prints how the running kernel differs from a file, and why applyLive would refuse that file.
func (s *session) dryRunLive(c *cli.Context, request ask.ApplyRequest) error {
	format, err := s.outputOptions(c)
	if err != nil {
		return err
	}
	s.collect(neverCollect)
	return s.show(format, func() (*ask.Report, error) {
		k, err := s.liveKernel(inputOf(c), c.Command.HelpName+" --dry-run")
		if err != nil {
			return nil, err
		}
		defer k.Close()
		return apply.DryRun(c.Context, k, request.File, applyOptions(request, outputOf(c, format)))
	})
}

// applyLive makes the running kernel match a file, and prints the changes that it made.
func (s *session) applyLive(c *cli.Context, request ask.ApplyRequest) error {
	format, err := s.outputOptions(c)
	if err != nil {
		return err
	}
	k, err := s.liveKernel(inputOf(c), "ngarp apply --dry-run")
	if err != nil {
		return err
	}
	defer k.Close()
	var done, all atomic.Int64
	options := applyOptions(request, outputOf(c, format))
	options.Progress = func(nowDone, ofAll int) {
		done.Store(int64(nowDone))
		all.Store(int64(ofAll))
	}
	ctx, release := signal.NotifyContext(c.Context, stopSignals()...)
	stop := s.progress(func() string {
		if all.Load() == 0 {
			return "reading"
		}
		return fmt.Sprintf("%d of %d subscribers", done.Load(), all.Load())
	})
	result, failure := apply.Run(ctx, k, request.File, options)
	stop()
	release()
	if len(result.Done) > 0 || failure == nil && (len(result.Left) == 0 || s.wantsData) {
		s.complain(view.Differences(result.Done).Print(s.stdout, format))
	}
	for _, note := range result.Notes {
		s.warn(note)
	}
	if len(result.Left) > 0 && failure == nil {
		s.warn(query.Plural(len(result.Left), "subscriber is", "subscribers are") + " extra or dialled in, and left alone; --dry-run says who")
	}
	return failure
}
