package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/query/diff"
)

func (s *session) diffCommand() *cli.Command {
	return &cli.Command{
		Name:      "diff",
		Usage:     "say who left, came, moved or changed",
		ArgsUsage: "BEFORE [AFTER [KEY]...]",
		Description: `Without AFTER, BEFORE is compared with the live kernel, or with --from. The
exit status is 1 if they differ.

Examples:
  ngarp diff --by subscriber before.tgz
  ngarp diff --by subscriber monday/ tuesday/
  ngarp diff before.tgz after.tgz --unheard
  ngarp diff before.tgz --circuit ix0:100 -o json`,
		Flags: slices.Concat(inputFlags(), reachFlags(), entryFlags(), outputFlags(usualFormats), []cli.Flag{
			&cli.StringFlag{Name: "by", Value: "entry", Usage: "compare each `THING`: entry, or subscriber to see who is worse off"},
			switchFlag("unheard", "also report learned entries that were not refreshed in between"),
		}),
		Action: s.diff,
	}
}

func (s *session) diff(c *cli.Context) error {
	o, err := s.outputOptions(c)
	before, after := inputOf(c), inputOf(c)
	var keys []string
	switch {
	case err != nil:
		return err
	case c.NArg() >= 2 && len(after.paths) == 0:
		after.paths, keys = []string{c.Args().Get(1)}, c.Args().Slice()[2:]
	case c.NArg() != 1:
		return errors.New("diff takes BEFORE, and then AFTER, --from or neither; without AFTER, give a key with --circuit")
	}
	before.paths = []string{c.Args().First()}
	if len(after.paths) == 0 {
		after.abi = ""
	}
	req := diff.Request{Request: selectionOf(c, keys), Unheard: c.Bool("unheard")}
	return s.show(o, func() (*ask.Report, error) {
		earlier, err := s.routers(before, "")
		if err != nil {
			return nil, err
		}
		later, err := s.routers(after, "ngarp diff BEFORE")
		if err != nil {
			return nil, err
		}
		if len(earlier) == 1 && len(after.paths) == 0 {
			s.collect(neverCollect)
		}
		return ask.DiffBy(c.Context, c.String("by"), earlier, later, req, ask.Output{Options: o, Reach: reachOf(c)})
	})
}
