package main

import (
	"os"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/plumbing/oui"
	"github.com/ngarp/ngarp/router"
)

func (s *session) subscriberCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "show a subscriber, and where the fault is",
		ArgsUsage: "KEY...",
		Description: `KEY is whatever the caller has: an address, a whole or partial MAC, a circuit,
an interface, a node, or a word of the description. A subscriber is found
whether or not it has an entry. The exit status is 1 if a KEY finds nobody.

Examples:
  ngarp show acct-1001
  ngarp show 100.12 00:0b 198.51.100.3
  ngarp show u7 --from east.tgz --from west.tgz -o json`,
		Flags: slices.Concat(inputFlags(), reachFlags(), outputFlags(usualFormats), []cli.Flag{
			sortFlag(),
			&cli.StringFlag{Name: "vendors", Usage: "name the makers of MACs from `FILE`, the IEEE's oui.csv"},
		}),
		Action: func(c *cli.Context) error {
			makers, err := readMakers(c.String("vendors"))
			if err != nil {
				return err
			}
			return s.queryAll(c, func(routers []*router.Router, o ask.Output) (*ask.Report, error) {
				return ask.Show(c.Context, routers, c.Args().Slice(), makers, o)
			})
		},
	}
}

func readMakers(path string) (oui.Makers, error) {
	if path == "" {
		return oui.Makers{}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return oui.Read(path, file)
}
