package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/query/history"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/router"
)

func (s *session) historyCommand() *cli.Command {
	return &cli.Command{
		Name:      "history",
		Usage:     "say who had an address, or where a MAC, circuit or user was, and when",
		ArgsUsage: "KEY [PATH...]",
		Description: `Each PATH is a log of watch --log, plain or compressed, a capture, or a folder
of those. With no PATH, the logs of the ngarp_watch service are read.
The exit status is 1 if nobody had KEY, or if that is not known.

Examples:
  ngarp history 100.64.0.2 --at 2026-03-10T14:05:00Z
  ngarp history acct-1001 logs/ captures/ -o json`,
		Flags: slices.Concat(outputFlags(usualFormats), []cli.Flag{
			refusedFromFlag(),
			&cli.StringFlag{Name: "at", Usage: "only the stays that cover `TIME`, which must have its zone"},
			&cli.StringFlag{Name: "since", Usage: "only the stays that last until `TIME` or later"},
			&cli.StringFlag{Name: "until", Usage: "only the stays that begin by `TIME`"},
		}),
		Action: s.history,
	}
}

func (s *session) history(c *cli.Context) error {
	paths := slices.Concat(c.Args().Tail(), c.StringSlice("from"))
	if c.NArg() == 0 {
		return errors.New("history takes a KEY and then logs or captures, as in: ngarp history 100.64.0.2 /var/log/ngarp.log*")
	}
	for _, flag := range []string{"at", "since", "until"} {
		if given(c, flag) && c.String(flag) == "" {
			return fmt.Errorf("--%s is empty; write a time like 2026-03-10T14:05:00Z", flag)
		}
	}
	if len(paths) == 0 {
		paths = watchlog.Rotated(watchlog.ServiceLog)
	}
	if len(paths) == 0 {
		return fmt.Errorf("there is no %s; start the ngarp_watch service, or give a KEY and then logs or captures", watchlog.ServiceLog)
	}
	request := history.Request{Key: c.Args().First(), At: c.String("at"), Since: c.String("since"), Until: c.String("until")}
	o, err := s.outputOptions(c)
	if err != nil {
		return err
	}
	return s.show(o, func() (*ask.Report, error) {
		h, err := ask.NewHistory(request, ask.Output{Options: o})
		if err != nil {
			return nil, err
		}
		s.collect(collectSooner)
		for _, path := range paths {
			if path == capture.StdinPath {
				err = addToHistory(c.Context, h, "stdin", s.stdin)
			} else {
				err = addPathToHistory(c.Context, h, path)
			}
			if err != nil {
				return nil, err
			}
		}
		return h.Report(), nil
	})
}

// collectSooner is how far the heap may grow between two collections, in percent. It
// keeps the largest answer of history within 100 MiB.
const collectSooner = 40

func addPathToHistory(ctx context.Context, h ask.History, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.IsDir() {
		return addToHistory(ctx, h, path, file)
	}
	inner := slices.Concat(logsIn(path), capture.RoutersIn(path))
	for _, path := range inner {
		if err := addPathToHistory(ctx, h, path); err != nil {
			return err
		}
	}
	if len(inner) > 0 && !capture.HoldsDumps(path) {
		return nil
	}
	r, err := router.OpenCapture(path)
	if err != nil {
		return err
	}
	return h.AddCapture(ctx, r)
}

// logsIn returns the logs in and below a folder such as /var/log, which has other files too.
// [capture.RoutersIn] returns what cannot be read, so that its fault is reported.
func logsIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if entry.IsDir() {
			paths = append(paths, logsIn(path)...)
		}
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
			continue
		}
		if file, err := os.Open(path); err == nil {
			if log, _ := ask.OpenLog(file); log != nil {
				paths = append(paths, path)
			}
			file.Close()
		}
	}
	return paths
}

func addToHistory(ctx context.Context, h ask.History, name string, stream io.Reader) error {
	log, whole := ask.OpenLog(stream)
	if log != nil {
		return h.AddLog(name, log)
	}
	recording := new(capture.Recording)
	if err := recording.AddReader(name, whole); err != nil {
		return fmt.Errorf("%w; nor is it a log of watch --log", err)
	}
	return h.AddCapture(ctx, router.FromSource(recording))
}
