package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/query/nodes"
	"github.com/ngarp/ngarp/router"
)

func (s *session) nodesCommand() *cli.Command {
	return &cli.Command{
		Name:      "nodes",
		Usage:     "list the netgraph nodes that stand for interfaces, with their circuits",
		ArgsUsage: "[KEY]...",
		Description: `KEY is the name or ID of a node, a glob, or any key of show. The exit
status is 1 if a filter matches nothing.

Examples:
  ngarp nodes --tree
  ngarp nodes --all
  ngarp nodes --circuit ix0:100 -o dot | dot -Tsvg >circuits.svg
  ngarp nodes --from ngctl-list.txt`,
		Flags: slices.Concat(inputFlags(), placeFlags(), outputFlags("table, json, jsonl, csv or dot"), []cli.Flag{
			sortFlag(),
			switchFlag("all", "list every node, as ngctl list does"),
			switchFlag("tree", "draw trunks, outer tags and inner tags, with counts"),
		}),
		Action: func(c *cli.Context) error {
			req := nodes.Request{Request: selectionOf(c, c.Args().Slice()), All: c.Bool("all")}
			as := ask.NodeRows
			switch format := formatName(c); {
			case c.Bool("tree") && format != "table":
				return errors.New("--tree is text, and takes no -o")
			case (c.Bool("tree") || format == "dot") && (given(c, "columns") || given(c, "sort")):
				return errors.New("--columns and --sort are for rows, not for --tree or -o dot")
			case c.Bool("tree"):
				as = ask.NodeTree
			case format == "dot":
				as = ask.NodePicture
				if err := c.Set("output", "table"); err != nil {
					return err
				}
			}
			return s.queryAll(c, func(routers []*router.Router, o ask.Output) (*ask.Report, error) {
				return ask.Nodes(c.Context, routers, req, as, o)
			})
		},
	}
}
