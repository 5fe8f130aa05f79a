package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/check"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/source"
)

func (s *session) checkCommand() *cli.Command {
	defaults := check.Defaults()
	return &cli.Command{
		Name:  "check",
		Usage: "look for conflicts, silent circuits and faults in the graph",
		Description: `The first line and the exit status are those of a monitoring plugin: 0 is OK,
1 a warning, 2 critical, and 3 means that it could not run.

The checks are duplicate-ip, silent-tag, duplicate-mac, many-macs, unhooked-node,
unfiltered-hook, silent-circuit and absent-interface.

Examples:
  ngarp check
  ngarp check --skip silent-circuit,duplicate-mac --max-macs 64
  ngarp check --from router.tgz -o json`,
		Flags: slices.Concat(inputFlags(), outputFlags(usualFormats), []cli.Flag{
			repeatedFlag("skip", "switch off these `CHECKS`, separated by commas"),
			&cli.IntFlag{Name: "max-macs", Value: defaults.MaxMACs, Usage: "allow a circuit `N` MACs"},
			&cli.IntFlag{Name: "min-silent", Value: defaults.MinSilent, Usage: "call an outer tag silent only from `N` circuits on"},
		}),
		Action: func(c *cli.Context) error {
			if s.wantsData = c.String("output") != "table"; c.Args().Present() {
				return errors.New("check takes no arguments; name a capture with --from")
			}
			options := check.Options{Skip: commaList(c, "skip"), MaxMACs: c.Int("max-macs"), MinSilent: c.Int("min-silent")}
			return s.query(c, func(src source.Source, o render.Options) (*query.Report, error) { return query.Check(src, options, o) })
		},
	}
}

// checkFailed tells a monitoring system, which reads only stdout, why there is no result.
func (s *session) checkFailed(err error) int {
	if isClosedPipe(err) {
		return s.status
	}
	if s.complain(err); !s.wantsData {
		_ = check.WriteUnknown(s.stdout, err) // stderr has it too
	}
	return int(check.Unknown)
}
