package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/router"
)

func (s *session) captureCommand() *cli.Command {
	return &cli.Command{
		Name:      "capture",
		Usage:     "save the router's state in one file",
		ArgsUsage: "FILE",
		Description: `The file is a tar.gz that every other command reads with --from. A FILE of -
is stdout. Every subscriber is probed, and the answers are saved. With --from,
the input is packed again.

Examples:
  ngarp capture before.tgz
  ssh router ngarp capture - | ngarp list --from -`,
		Flags:  append(inputFlags(), reachFlags()...),
		Action: s.capture,
	}
}

func (s *session) capture(c *cli.Context) error {
	path := c.Args().First()
	switch {
	case c.NArg() != 1:
		return errors.New("capture takes one FILE, or - for stdout")
	case path == "-" && isTerminal(s.stdout):
		return errors.New("a capture is binary; redirect stdout, or name a file")
	case path != "-":
		if err := captureFile.Check(path); err != nil {
			return err
		}
	}
	stop := s.progress(func() string { return "capturing" })
	contents, err := s.contents(c)
	var packed []byte
	if err == nil {
		packed, err = contents.Pack()
	}
	stop()
	if err != nil {
		return err
	}

	if path == "-" {
		_, err = s.stdout.Write(packed)
	} else {
		err = captureFile.Write(path, packed)
	}
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(contents.Meta.Missing)) {
		s.warn(fmt.Sprintf("%s is missing or incomplete: %s", name, contents.Meta.Missing[name]))
	}
	if len(contents.Meta.UnlistedRoutes) > 0 {
		s.warn("a routing table is too large to walk, so the capture has only the routes to the hosts, and counts of the others")
	}
	return nil
}

func (s *session) contents(c *cli.Context) (capture.Contents, error) {
	if in := inputOf(c); len(in.paths) > 0 {
		r, err := s.recording(in)
		if err != nil {
			return capture.Contents{}, err
		}
		return r.Contents()
	}
	s.collect(neverCollect)
	k, err := s.liveKernel(inputOf(c), "ngarp capture FILE")
	if err != nil {
		return capture.Contents{}, err
	}
	began := time.Now()
	taken, err := live.Source{Kernel: k}.Capture(c.Bool("routes"))
	if err != nil {
		return capture.Contents{}, err
	}
	for _, warning := range ask.ProbeCapture(c.Context, router.FromSource(live.Source{Kernel: k}), &taken, began, reachOf(c)).Warnings {
		s.warn(warning)
	}
	return capture.ContentsOf(taken), nil
}
