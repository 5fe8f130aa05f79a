package main

import (
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/plumbing/oui"
	"github.com/ngarp/ngarp/internal/query/show"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/router"
)

func (s *session) subscriberCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "show a subscriber and where the fault is, or a table of everybody",
		ArgsUsage: "[KEY]...",
		Description: `KEY is whatever the caller has: an address, a whole or partial MAC, a circuit,
an interface, a node, or a word of the description. A subscriber is found
whether or not it has an entry. The exit status is 1 if a KEY finds nobody.
The log of watch then says when they were last online.

With no KEY, it prints a table of all subscribers, and probes nobody.

Examples:
  ngarp show --summary
  ngarp show --status unplugged,no-route
  ngarp show acct-1001
  ngarp show 100.12 00:0b 198.51.100.3
  ngarp show u7 --from east.tgz --from west.tgz -o json`,
		Flags: slices.Concat(inputFlags(), reachFlags(), outputFlags(usualFormats), []cli.Flag{
			sortFlag(),
			repeatedFlag("status", "only these `STATUSES`, such as down,no-answer"),
			switchFlag("summary", "count by status for each trunk and outer tag"),
			&cli.StringFlag{Name: "log", Usage: "look for past sessions in the log at `PATH` (default on a router: " + watchlog.ServiceLog + ")"},
			repeatedFlag("vendors", "name the makers of MACs from `FILE`, a list of the IEEE, nmap or Wireshark"),
		}),
		Action: func(c *cli.Context) error {
			makers, err := readMakers(c.StringSlice("vendors"))
			if err != nil {
				return err
			}
			req := show.Request{Keys: c.Args().Slice(), Statuses: c.StringSlice("status"), Summary: c.Bool("summary")}
			req.Log, req.IsLogGiven = c.String("log"), c.String("log") != ""
			if !given(c, "log") && !given(c, "from") {
				req.Log = watchlog.ServiceLog
			}
			return s.queryAll(c, func(routers []*router.Router, o ask.Output) (*ask.Report, error) {
				return ask.Show(c.Context, routers, req, makers, o)
			})
		},
	}
}

func readMakers(paths []string) (oui.Makers, error) {
	makers := oui.Makers{}
	for _, path := range paths {
		if err := addMakers(makers, path); err != nil {
			return nil, err
		}
	}
	return makers, nil
}

func addMakers(makers oui.Makers, path string) error {
	if path == "" {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	return makers.Add(path, file)
}
