package main

import (
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/render"
)

func switchFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.BoolFlag{Name: name, Aliases: aliases, Usage: usage, DisableDefaultText: true}
}

func repeatedFlag(name, usage string, aliases ...string) cli.Flag {
	return &cli.StringSliceFlag{Name: name, Aliases: aliases, Usage: usage, KeepSpace: true}
}

// given reports whether a flag is on the command line. [cli.Context.IsSet] would
// run a regular expression over the name of every other flag when it is not.
func given(c *cli.Context, name string) bool { return slices.Contains(c.FlagNames(), name) }

// commaList returns the values of a repeated flag whose values hold no commas.
func commaList(c *cli.Context, name string) []string {
	return strings.FieldsFunc(strings.Join(c.StringSlice(name), ","), func(r rune) bool { return r == ',' || r == ' ' })
}

func outputFlags(formats string) []cli.Flag { return outputFlagsFor("table", formats) }

func outputFlagsFor(usual, formats string) []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: usual, Usage: "write `FORMAT`: " + formats},
		repeatedFlag("columns", "show only these `KEYS`, separated by commas"),
		switchFlag("no-header", "leave out the header of a table or CSV"),
	}
}

const usualFormats = "table, json, jsonl or csv"

// formatName returns the value of --output, in which case does not count.
func formatName(c *cli.Context) string { return strings.ToLower(c.String("output")) }

func (s *session) outputOptions(c *cli.Context) (render.Options, error) {
	format, err := render.ParseFormat(formatName(c))
	return render.Options{
		Format: format, Columns: commaList(c, "columns"), NoHeader: c.Bool("no-header"),
		Color: format == render.Table && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" && isTerminal(s.stdout),
	}, err
}

func sortFlag() cli.Flag {
	return repeatedFlag("sort", "sort by these `KEYS`; a leading - reverses one")
}

func placeFlags() []cli.Flag {
	return []cli.Flag{
		repeatedFlag("interface", "only interfaces with this `NAME` or glob", "i"),
		repeatedFlag("node", "only netgraph nodes with this `NAME`, glob or ID"),
		repeatedFlag("circuit", "only this `CIRCUIT` and those within it, such as ix0, ix0:100 or 100.12, or whom another key finds"),
	}
}

func entryFlags() []cli.Flag {
	return append([]cli.Flag{
		switchFlag("ipv4", "only IPv4", "4"),
		switchFlag("ipv6", "only IPv6", "6"),
		repeatedFlag("state", "only these `STATES`, such as reachable,stale"),
		switchFlag("no-netgraph", "leave out nodes and circuits, which is faster"),
	}, placeFlags()...)
}

func selectionOf(c *cli.Context, args []string) match.Request {
	return match.Request{
		Keys: args, IPv4: c.Bool("ipv4"), IPv6: c.Bool("ipv6"), NoNetgraph: c.Bool("no-netgraph"), States: commaList(c, "state"),
		Interfaces: c.StringSlice("interface"), Nodes: c.StringSlice("node"), Circuits: c.StringSlice("circuit"),
	}
}
