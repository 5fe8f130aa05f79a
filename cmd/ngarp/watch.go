package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/watch"
)

func (s *session) watchCommand() *cli.Command {
	return &cli.Command{
		Name:      "watch",
		Usage:     "print changes of neighbors and interfaces as they happen",
		ArgsUsage: "[ADDRESS|PREFIX|MAC]...",
		Description: `It runs until it is interrupted, and takes the filters of list.

Examples:
  ngarp watch
  ngarp watch --circuit ix0:100
  ngarp watch 100.64.0.0/16 -o jsonl`,
		Flags: slices.Concat(entryFlags(), outputFlags("table, jsonl or csv"), []cli.Flag{
			refusedFromFlag(),
			&cli.DurationFlag{Name: "interval", DefaultText: "1m, or 5s without netlink", Usage: "read the whole table again after this `TIME`"},
		}),
		Action: s.watch,
	}
}

// refusedFromFlag lets a command say why it takes no --from.
func refusedFromFlag() cli.Flag { return &cli.StringSliceFlag{Name: "from", Hidden: true} }

func (s *session) watch(c *cli.Context) error {
	switch {
	case c.IsSet("from"):
		return errors.New("watch follows a live kernel, and takes no --from; diff compares captures, and inspect decodes saved events")
	case c.IsSet("interval") && c.Duration("interval") <= 0:
		return errors.New("--interval must be more than zero")
	}
	selection := selectionOf(c, c.Args().Slice())
	filter, filterErr := selection.Filter()
	o, err := s.outputOptions(c)
	if err := errors.Join(filterErr, err); err != nil {
		return err
	}
	report, err := watch.NewPrinter(s.stdout, o)
	if err != nil {
		return err
	}
	k, err := s.openKernel()
	if err != nil {
		return fmt.Errorf("%w; elsewhere, compare two captures with: ngarp diff BEFORE AFTER", err)
	}
	ctx, stop := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer stop()
	return watch.Run(ctx, k, watch.Options{
		Filter: filter, NoNetgraph: selection.NoNetgraph, Interval: c.Duration("interval"), Report: report, Warn: s.warn, Now: time.Now,
	})
}
