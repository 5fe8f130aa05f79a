package main

import (
	"errors"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/router"
)

func (s *session) exportCommand() *cli.Command {
	return &cli.Command{
		Name:  "export",
		Usage: "write how the subscribers are set up, as a file for apply",
		Description: `It writes what was set up, and not what was learned. Whom apply could not build
again is left out, and named on stderr.

Examples:
  ngarp export >subscribers.csv
  ngarp export --from router.tgz --columns circuit,description,limit_in,limit_out`,
		Flags: append(inputFlags(), append(outputFlagsFor("csv", usualFormats), routesFlag())...),
		Action: func(c *cli.Context) error {
			if c.Args().Present() {
				return errors.New("export takes no arguments, and writes to stdout")
			}
			return s.query(c, func(r *router.Router, o ask.Output) (*ask.Report, error) { return ask.Export(c.Context, r, o) })
		},
	}
}
