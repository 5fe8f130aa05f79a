package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/plumbing/resolve"
	"github.com/ngarp/ngarp/internal/query/list"
	"github.com/ngarp/ngarp/router"
)

func (s *session) listCommand() *cli.Command {
	return &cli.Command{
		Name:      "list",
		Usage:     "list ARP and NDP entries and point-to-point peers",
		ArgsUsage: "[KEY]...",
		Description: `KEY is any key of show. Each row has its interface, netgraph node and circuit.
The exit status is 1 if a filter matches nothing.

Examples:
  ngarp list 100.64.0.2
  ngarp list acct-1001
  ngarp list 025b.0000.0001 -o json
  ngarp list --circuit ix0:100 --state reachable
  ngarp list --route 203.0.113.9
  ngarp list --from router.tgz -4 --columns ip,mac,circuit --sort ip`,
		Flags: slices.Concat(inputFlags(), entryFlags(), outputFlags(usualFormats), []cli.Flag{
			sortFlag(),
			repeatedFlag("route", "list the next hop or peer that `ADDRESS` is routed to"),
			&cli.IntFlag{Name: "fib", DefaultText: "ngarp's own", Usage: "let --route look in the routing table with this `NUMBER`"},
			switchFlag("resolve", "look up host names in DNS"),
			&cli.DurationFlag{Name: "resolve-timeout", Value: resolve.DefaultDeadline, Usage: "give all lookups together this `TIME`"},
		}),
		Action: func(c *cli.Context) error {
			req := list.Request{Request: selectionOf(c, c.Args().Slice()), Routes: commaList(c, "route")}
			if given(c, "fib") {
				req.FIB = new(c.Int("fib"))
			}
			var resolver ask.Resolver
			if c.Bool("resolve") {
				resolver = resolve.System(c.Duration("resolve-timeout"))
			}
			return s.queryAll(c, func(routers []*router.Router, o ask.Output) (*ask.Report, error) {
				return ask.List(c.Context, routers, req, resolver, o)
			})
		},
	}
}
