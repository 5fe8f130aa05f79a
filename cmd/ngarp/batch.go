package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/iface"
)

func (s *session) batchCommand() *cli.Command {
	return &cli.Command{
		Name:      "batch",
		Usage:     "run many set, create and destroy commands in one process",
		ArgsUsage: "FILE",
		Description: `FILE, or - for stdin, has one command a line, quoted as in a shell, and # starts
a comment. The whole file is checked before anything is changed.

Examples:
  ngarp iface batch --dry-run vlans.txt
  echo 'create vlan7 vlan 7 vlandev ix0' | ngarp iface batch -`,
		Flags:  append(changeFlags(), switchFlag("keep-going", "go on after an error from the kernel")),
		Action: s.batch,
	}
}

func (s *session) batch(c *cli.Context) error {
	if err := refuseFrom(c); err != nil {
		return err
	}
	if c.NArg() != 1 {
		return errors.New("iface batch takes one FILE, or - for stdin")
	}
	name, text, err := s.readBatch(c.Args().First())
	if err != nil {
		return err
	}
	commands, err := iface.ParseBatch(name, text)
	if err != nil {
		return err
	}
	if c.Bool("dry-run") {
		return s.printCommands(commands...)
	}
	return s.runBatch(c, name, commands)
}

func (s *session) readBatch(path string) (name string, text []byte, err error) {
	name, stream := "stdin", s.stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return path, nil, err
		}
		defer file.Close()
		name, stream = path, file
	}
	const most = 64 << 20 // a million lines
	if text, err = io.ReadAll(io.LimitReader(stream, most+1)); len(text) > most {
		err = fmt.Errorf("%s: a batch file has at most %d bytes", name, most)
	}
	return name, text, err
}

func (s *session) runBatch(c *cli.Context, name string, commands []iface.Command) error {
	k, err := s.kernelToChange()
	if err != nil {
		return err
	}
	// An interrupt waits for the command in hand, so that the count is right.
	ctx, release := signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	defer release()
	var done atomic.Int64
	defer s.progress(func() string { return fmt.Sprintf("%d of %d commands", done.Load(), len(commands)) })()

	failed := 0
	for i := range commands {
		command := &commands[i]
		err := errors.New("interrupted")
		if ctx.Err() == nil {
			err = s.apply(k, command)
		}
		if err == nil {
			done.Add(1)
			continue
		}
		err = fmt.Errorf("%s: line %d: %w", name, command.Line, err)
		if !c.Bool("keep-going") || ctx.Err() != nil || errors.Is(err, iface.ErrNeedsRoot) {
			return errors.Join(err, fmt.Errorf("%s: stopped at line %d; %d of %d commands were done", name, command.Line, done.Load(), len(commands)))
		}
		failed++
		s.complain(err)
	}
	if failed > 0 {
		return fmt.Errorf("%s: %d of %d commands were done, and %d failed", name, done.Load(), len(commands), failed)
	}
	return nil
}
