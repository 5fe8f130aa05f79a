package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/watch"
	"github.com/ngarp/ngarp/internal/watchlog"
)

func (s *session) watchCommand() *cli.Command {
	return &cli.Command{
		Name:      "watch",
		Usage:     "print changes of neighbors and interfaces as they happen",
		ArgsUsage: "[KEY]...",
		Description: `It runs until it is interrupted, and takes the keys and filters of list.

Examples:
  ngarp watch
  ngarp watch --circuit ix0:100
  ngarp watch 100.64.0.0/16 -o jsonl
  ngarp watch --log /var/log/ngarp.log`,
		Flags: slices.Concat(entryFlags(), outputFlags("table, jsonl or csv"), []cli.Flag{
			refusedFromFlag(),
			&cli.DurationFlag{Name: "interval", DefaultText: "1m, or 5s without netlink; --log adapts it", Usage: "read the whole table again after this `TIME`"},
			switchFlag("initial", "first print the entries that are there now"),
			&cli.StringFlag{Name: "log", Usage: "append the table and every change to `FILE`, for history; SIGHUP opens it again"},
		}),
		Action: s.watch,
	}
}

// refusedFromFlag lets a command say why it takes no --from.
func refusedFromFlag() cli.Flag { return &cli.StringSliceFlag{Name: "from", Hidden: true} }

func (s *session) watch(c *cli.Context) error {
	switch {
	case given(c, "from"):
		return errors.New("watch follows a live kernel, and takes no --from; diff compares captures, and inspect decodes saved events")
	case given(c, "interval") && c.Duration("interval") <= 0:
		return errors.New("--interval must be more than zero")
	}
	request := selectionOf(c, c.Args().Slice())
	selection, selectionErr := request.Selection()
	o, err := s.outputOptions(c)
	if err := errors.Join(selectionErr, err, checkLogFlags(c)); err != nil {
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
	options := watch.Options{
		Selection: selection, NoNetgraph: request.NoNetgraph, Interval: c.Duration("interval"), Initial: c.Bool("initial"),
		Report: report, Warn: s.warn, Now: time.Now,
	}
	return untilStopped(ctx, func() (err error) {
		if !given(c, "log") {
			return watch.Run(ctx, k, options)
		}
		if err := watch.CanLog(k); err != nil {
			return err
		}
		hangups := make(chan os.Signal, 1)
		signal.Notify(hangups, sighup)
		options.Reopen = hangups
		options.Log, err = watchlog.Open(c.String("log"), s.warn)
		if err != nil {
			return err
		}
		return errors.Join(watch.Run(ctx, k, options), options.Log.Close())
	})
}

// sighup is SIGHUP, which package syscall does not name on every system.
const sighup = syscall.Signal(1)

// checkLogFlags refuses what would make a log say less than history takes it to.
func checkLogFlags(c *cli.Context) error {
	isFiltered := c.Args().Present() || slices.ContainsFunc([]string{"ipv4", "ipv6", "state", "interface", "node", "circuit"}, c.IsSet)
	switch {
	case !given(c, "log"):
	case isFiltered:
		return errors.New("--log takes no filter, since history would take an entry that was left out for one that was not there")
	case given(c, "columns"), given(c, "output") && !strings.HasPrefix(formatName(c), "json"):
		return errors.New("a log is always JSON lines with the same keys; leave out --output and --columns")
	}
	return nil
}

// untilStopped runs work that ends soon after ctx does. Nothing can interrupt a write
// to a reader that has stalled, so work that takes longer is left to end with the process.
func untilStopped(ctx context.Context, work func() error) error {
	const patience = 2 * time.Second
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return err
	case <-time.After(patience):
		return nil
	}
}
