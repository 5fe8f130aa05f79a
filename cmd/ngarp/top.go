package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/command/topscreen"
	"github.com/ngarp/ngarp/internal/plumbing/terminal"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/router"
)

func (s *session) topCommand() *cli.Command {
	return &cli.Command{
		Name:      "top",
		Usage:     "show the busiest subscribers, tags or trunks",
		ArgsUsage: "[KEY]...",
		Description: `On a terminal it redraws until q. Elsewhere, or with -o, it prints one sample.
Rates are in bits a second, and "in" is from the subscriber. The exit status is
1 if a KEY finds nobody.

Examples:
  ngarp top
  ngarp top --by tag ix0:
  ngarp top --count 30 -o csv
  ngarp top --since monday.tgz --from tuesday.tgz`,
		Flags: slices.Concat(inputFlags(), outputFlags(usualFormats), []cli.Flag{
			sortFlag(),
			&cli.StringFlag{Name: "by", Value: "subscriber", Usage: "give a row to each `THING`: subscriber, tag or trunk"},
			&cli.DurationFlag{Name: "interval", Value: 2 * time.Second, Usage: "take a sample every `DURATION`"},
			&cli.IntFlag{Name: "count", Usage: "end after `N` samples", DefaultText: "1, and no end on a terminal"},
			&cli.StringFlag{Name: "since", Usage: "give the averages from `CAPTURE` until now, or until --from"},
		}),
		Action: s.top,
	}
}

func (s *session) top(c *cli.Context) error {
	options, err := s.outputOptions(c)
	if err := errors.Join(err, checkTopFlags(c)); err != nil {
		return err
	}
	request, o := ask.TopRequest{Keys: c.Args().Slice(), By: c.String("by")}, ask.Output{Options: options, Sort: commaList(c, "sort")}
	if given(c, "since") {
		return s.show(options, func() (*ask.Report, error) { return s.topSince(c, request, o) })
	}
	question, err := ask.PrepareTop(request, o)
	if err != nil {
		return err
	}
	r, err := s.router(inputOf(c), "ngarp top --since CAPTURE")
	if err != nil {
		return err
	}
	stop := s.progress(func() string { return "reading" })
	meter, err := question.Start(c.Context, r)
	stop()
	if err != nil {
		return err
	}
	outcome, err := s.followTop(c, r, question, meter)
	s.status = outcome.Status
	for _, warning := range outcome.Warnings {
		s.warn(warning)
	}
	return errors.Join(append(outcome.Faults, err)...)
}

func checkTopFlags(c *cli.Context) error {
	const shortestInterval = 100 * time.Millisecond
	switch {
	case given(c, "since") && (given(c, "count") || given(c, "interval")):
		return errors.New("--since gives one average, and takes neither --count nor --interval")
	case given(c, "from") && !given(c, "since"):
		return fmt.Errorf("%w, and a rate takes two; name an earlier capture with --since", router.ErrNotLive)
	case given(c, "count") && c.Int("count") < 1:
		return fmt.Errorf("--count takes 1 or more, not %d", c.Int("count"))
	case c.Duration("interval") < shortestInterval:
		return fmt.Errorf("--interval takes %v or more, not %v", shortestInterval, c.Duration("interval"))
	}
	return nil
}

func (s *session) topSince(c *cli.Context, request ask.TopRequest, o ask.Output) (*ask.Report, error) {
	before, after := inputOf(c), inputOf(c)
	before.paths = []string{c.String("since")}
	if len(after.paths) == 0 {
		after.abi = ""
	}
	earlier, err := s.router(before, "ngarp top --since")
	if err != nil {
		return nil, err
	}
	later, err := s.router(after, "ngarp top --since CAPTURE")
	if err != nil {
		return nil, err
	}
	return ask.TopSince(c.Context, earlier, later, request, o)
}

// followTop shows a meter's samples on the terminal, or prints them.
func (s *session) followTop(c *cli.Context, r *router.Router, question *ask.Top, meter *ask.TopMeter) (query.Outcome, error) {
	ctx, release := signal.NotifyContext(c.Context, stopSignals()...)
	defer release()
	in, _ := s.stdin.(*os.File)
	out, _ := s.stdout.(*os.File)
	if given(c, "output") || in == nil || out == nil || !terminal.CanOpen(in, out) || meter.FoundNobody() {
		err := question.Print(ctx, s.stdout, meter, c.Duration("interval"), max(c.Int("count"), 1))
		return meter.Outcome, err
	}
	window, err := terminal.Open(in, out)
	if err != nil {
		return meter.Outcome, err
	}
	screen := topscreen.Screen{Terminal: window, Router: r, Question: question, Interval: c.Duration("interval"), Count: c.Int("count")}
	return screen.Run(ctx, meter)
}
