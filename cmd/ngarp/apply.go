package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/query/provision"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/router"
)

func (s *session) applyCommand() *cli.Command {
	return &cli.Command{
		Name:      "apply",
		Usage:     "set up the subscribers of a file, or say how the router differs from it",
		ArgsUsage: "FILE",
		Description: `FILE, or - for stdin, is CSV as export writes it. A column that is absent is left
alone, and an empty cell means none. The whole file is checked before anything is
changed. With --dry-run, the exit status is 1 if there are differences.

Examples:
  ngarp apply --dry-run subscribers.csv
  ngarp apply --prune subscribers.csv
  ngarp apply --dry-run --from router.tgz --column description=login billing.csv`,
		Flags: slices.Concat([]cli.Flag{
			switchFlag("dry-run", "change nothing, and print the differences"),
			repeatedFlag("column", "read a column under another header, with a `PAIR` such as description=login; state= ignores one"),
			switchFlag("prune", "remove the subscribers who are not in the file"),
			&cli.IntFlag{Name: "max-remove", Usage: "let --prune remove up to `N` subscribers", DefaultText: "a tenth of them, or 5"},
			routesFlag(),
		}, inputFlags(), outputFlags(usualFormats)),
		Action: s.apply,
	}
}

func (s *session) apply(c *cli.Context) error {
	request := ask.ApplyRequest{Prune: c.Bool("prune"), MaxRemove: provision.NoMaxRemove}
	switch {
	case c.NArg() != 1:
		return errors.New("apply takes one FILE, or - for stdin")
	case given(c, "from") && !c.Bool("dry-run"):
		return errors.New("apply changes only the running kernel; to compare the file with --from, add --dry-run")
	case !given(c, "max-remove"):
	case !request.Prune || c.Int("max-remove") < 0:
		return errors.New("--max-remove takes a number from 0, and goes with --prune")
	default:
		request.MaxRemove = c.Int("max-remove")
	}
	name, saved, err := s.readUpTo(c.Args().First(), subfile.MostBytes)
	if err != nil {
		return err
	}
	request.File, err = subfile.Read(name, saved, c.StringSlice("column"))
	if err != nil {
		return err
	}
	switch {
	case !c.Bool("dry-run"):
		return s.applyLive(c, request)
	case !given(c, "from"):
		return s.dryRunLive(c, request)
	}
	return s.query(c, func(r *router.Router, o ask.Output) (*ask.Report, error) { return ask.DryRun(c.Context, r, request, o) })
}
