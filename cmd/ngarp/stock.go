package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/stock"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/plumbing/resolve"
	"github.com/ngarp/ngarp/internal/render"
)

// stockCommand is only the help. The arguments are getopt's, not urfave/cli's.
func stockCommand(program stock.Program) *cli.Command {
	args := "[-n] [--libxo json[,pretty]] -a|HOST"
	if program == stock.ARP {
		args = "[-i INTERFACE] " + args
	}
	return &cli.Command{
		Name:      string(program),
		Usage:     fmt.Sprintf("stand in for %s(8)", program),
		UsageText: fmt.Sprintf("ngarp %s %s", program, args),
		Description: fmt.Sprintf(`A listing has the stock text, JSON and exit status. All else is handed to
/usr/sbin/%[1]s. A link to ngarp that is named %[1]s does the same.

Examples:
  ngarp %[1]s -an
  ngarp %[1]s -an --libxo json
  ngarp --from router.tgz %[1]s -an`, program),
		Flags: inputFlags(),
	}
}

// takeInputFlag moves --from, --abi or --max-input from the start of args into
// in. It returns how many words it took.
func takeInputFlag(in *input, args []string) int {
	name, value, joined := strings.Cut(args[0], "=")
	taken := 1
	if !joined && len(args) > 1 {
		value, taken = args[1], 2
	} else if !joined {
		return 0
	}
	switch name {
	case "--from":
		in.paths = append(in.paths, value)
	case "--abi":
		in.abi = value
	case "--max-input":
		in.limit = value
	default:
		return 0
	}
	return taken
}

// cutStockCommand finds arp or ndp as the command, and returns the other words.
func cutStockCommand(args []string) (program stock.Program, rest []string, ok bool) {
	at := 0
	for at < len(args) && takeInputFlag(new(input), args[at:]) > 0 {
		at += takeInputFlag(new(input), args[at:])
	}
	if at == len(args) || slices.Contains(args, "--help") {
		return "", nil, false
	}
	program = stock.Program(args[at])
	return program, slices.Concat(args[:at], args[at+1:]), program == stock.ARP || program == stock.NDP
}

func (s *session) runStock(program stock.Program, words []string) error {
	var in input
	var args, options []string
	for len(words) > 0 {
		taken := takeInputFlag(&in, words)
		if taken == 0 {
			args, taken = append(args, words[0]), 1
		} else {
			options = append(options, strings.Join(words[:taken], "="))
		}
		words = words[taken:]
	}
	if err := refuseConflicts(inputFlags(), options); err != nil {
		return err
	}
	req := stock.Parse(program, args)
	if req.Foreign != "" || req.Misuse != "" {
		return s.handOver(&req, args, len(in.paths) > 0)
	}
	if len(in.paths) == 0 {
		s.collect(neverCollect)
	}
	r, err := s.router(in, "ngarp "+string(program)+" -an")
	if err != nil {
		return err
	}
	names := stock.Names{Forward: resolve.Address, Reverse: resolve.System(resolve.DefaultDeadline)}
	s.status, err = req.Run(context.Background(), r, names, stock.Console{Stdout: s.stdout, Stderr: s.stderr, Terminal: isTerminal(s.stdout)})
	return err
}

// handOver lets the stock program act, or word the refusal. Another system's
// arp is another program, and must not be run.
func (s *session) handOver(req *stock.Request, args []string, offline bool) error {
	err := errors.New("it cannot read --from")
	if !offline {
		_, err = s.openKernel()
		if err == nil {
			err = stock.HandOver(req.Program, args, stock.Folders, kernel.Exec)
		} else {
			err = errors.New("that needs FreeBSD")
		}
	}
	if req.Foreign != "" {
		return fmt.Errorf("%s %s is for the stock %s, and %w", req.Program, req.Foreign, req.Program, err)
	}
	s.status = 1
	_, err = fmt.Fprintf(s.stderr, "%s: %s\n%s", req.Program, render.Message(req.Misuse), req.Program.Usage())
	return err
}
