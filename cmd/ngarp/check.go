package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/query/check"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/router"
)

func (s *session) checkCommand() *cli.Command {
	defaults := check.Defaults()
	return &cli.Command{
		Name:  "check",
		Usage: "look for dead switches, faults on the router, and conflicts",
		Description: `The first line and the exit status are those of a monitoring plugin: 0 is OK,
1 a warning, 2 critical, and 3 means that it could not run.

The checks are:
  ` + strings.Join(check.Names(), "\n  ") + `

Examples:
  ngarp check
  ngarp check --skip silent-circuit,duplicate-mac --max-macs 64
  ngarp check --ignore acct-1028 --ignore ix0:999
  ngarp check --from router.tgz -o json
  ngarp check --from captures/`,
		Flags: slices.Concat(inputFlags(), reachFlags(), outputFlags(usualFormats), []cli.Flag{
			repeatedFlag("skip", "switch off these `CHECKS`, separated by commas"),
			repeatedFlag("ignore", "leave whom this `KEY` finds out of every finding"),
			&cli.IntFlag{Name: "max-macs", Value: defaults.MaxMACs, Usage: "allow a circuit `N` MACs"},
			&cli.IntFlag{Name: "min-silent", Value: defaults.MinSilent, Usage: "call an outer tag silent only from `N` circuits on, unless two that were heard give no answer"},
			&cli.Float64Flag{Name: "timeout", Aliases: []string{"t"}, DefaultText: "none", Usage: "give up with UNKNOWN after so many `SECONDS`"},
			switchFlag("version", "print the version and its commit", "V"),
		}),
		Action: func(c *cli.Context) error {
			format, err := render.ParseFormat(formatName(c))
			s.wantsData = err == nil && format != render.Table
			if c.Args().Present() {
				return errors.New("check takes no arguments; name a capture with --from")
			}
			if c.Bool("version") {
				return s.printVersion()
			}
			const longestTimeout = 24 * time.Hour
			seconds := c.Float64("timeout")
			if given(c, "timeout") && !(seconds > 0 && seconds <= longestTimeout.Seconds()) {
				return fmt.Errorf("--timeout takes a number of seconds above 0 and up to %v, not %v", longestTimeout.Seconds(), seconds)
			}
			s.timeout = time.Duration(seconds * float64(time.Second))
			if s.timeout > 0 && !given(c, "from") && s.canUseChild() {
				return s.checkInChild()
			}
			options := check.Options{Skip: commaList(c, "skip"), MaxMACs: c.Int("max-macs"), MinSilent: c.Int("min-silent"), Ignore: c.StringSlice("ignore")}
			return s.queryAll(c, func(routers []*router.Router, o ask.Output) (*ask.Report, error) {
				return ask.Check(c.Context, routers, options, o)
			})
		},
	}
}

// checkFailed tells a monitoring system, which reads only stdout, why there is no result.
func (s *session) checkFailed(err error) int {
	if isClosedPipe(err) {
		return s.status
	}
	s.complain(err)
	if !s.wantsData {
		_ = view.WriteUnknown(s.stdout, err) // If this fails, stderr still has the cause.
	}
	return int(check.Unknown)
}
