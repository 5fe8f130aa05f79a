package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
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
a comment. Variables, patterns and other shell syntax are refused. The whole file
is checked before anything is changed. An interface that is already as the file
would leave it is not touched, so a batch can be run again.
In set and destroy, a whole circuit such as ix0:100.12 stands for the interface
that had it when the batch began.

Examples:
  ngarp iface batch --dry-run vlans.txt
  echo 'create vlan7 vlan 7 vlandev ix0' | ngarp iface batch -`,
		Flags:  append(changeFlags(), circuitSwitch(), switchFlag("keep-going", "go on after an error from the kernel")),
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
	for i := range commands {
		commands[i].Circuit = commands[i].Circuit || commands[i].Verb == iface.Destroy && c.Bool("circuit")
	}
	if c.Bool("dry-run") {
		return s.printCommands(commands...)
	}
	return s.runBatch(c, &iface.Batch{Name: name, Commands: commands})
}

func (s *session) readBatch(path string) (name string, text []byte, err error) {
	const most = 64 << 20 // This is room for a million lines.
	name, text, err = s.readUpTo(path, most)
	if len(text) > most {
		err = fmt.Errorf("%s: a batch file has at most %d bytes", name, most)
	}
	return name, text, err
}

func (s *session) runBatch(c *cli.Context, batch *iface.Batch) error {
	editor, err := s.openEditor()
	if err != nil {
		return err
	}
	defer editor.Close()
	if c.Bool("keep-going") {
		batch.Failed = s.complain
	}
	ctx, release := signal.NotifyContext(c.Context, stopSignals()...)
	defer release()
	defer s.progress(func() string { return fmt.Sprintf("%d of %d commands", batch.Done.Load(), len(batch.Commands)) })()
	return editor.Run(ctx, batch)
}

// stopSignals returns the signals that would end a batch before it could say how far it got.
func stopSignals() []os.Signal {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT, syscall.SIGPIPE}
	// Listening for a hangup would undo nohup(1), under which a batch should go on.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}
