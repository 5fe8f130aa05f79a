package main

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/inspect"
)

func (s *session) inspectCommand() *cli.Command {
	return &cli.Command{
		Name:      "inspect",
		Usage:     "decode a dump or a capture message by message",
		ArgsUsage: "FILE",
		Description: `Each line has a message's offset, length, type and fields. A damaged dump is
shown up to its fault, and the exit status is then 2.

Examples:
  ngarp inspect --summary router.tgz
  ngarp inspect --hex arp.bin
  ngarp inspect netlink-events.bin -o jsonl`,
		Flags: slices.Concat(inputFlags(), outputFlags(usualFormats), []cli.Flag{
			switchFlag("hex", "show the bytes beside the fields"),
			switchFlag("summary", "give only the kind, ABI and counts of each file"),
		}),
		Action: func(c *cli.Context) error {
			in := inputOf(c)
			o, err := s.outputOptions(c)
			in.paths = slices.Concat(in.paths, c.Args().Slice())
			switch {
			case err != nil:
				return err
			case len(in.paths) == 0:
				return errors.New("inspect needs a FILE, or - for stdin")
			case c.Bool("hex") && c.Bool("summary"):
				return errors.New("a summary has no bytes for --hex to show")
			}
			stop := s.progress(func() string { return "reading" })
			r, err := s.recording(in)
			stop()
			if err != nil {
				return err
			}
			return inspect.Write(s.stdout, r, inspect.Options{Options: o, Hex: c.Bool("hex"), Summary: c.Bool("summary")})
		},
	}
}
