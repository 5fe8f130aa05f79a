// Command ngarp answers questions about the subscribers of a FreeBSD router, live
// or from a capture anywhere. It holds only flags and wiring: each command hands its
// request to a package below internal/command.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/ngarp/ngarp/internal/command/apply"
	"github.com/ngarp/ngarp/internal/command/stock"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/query"
)

func main() {
	s := &session{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, openKernel: kernel.Open, journal: apply.JournalPath, setGCPercent: debug.SetGCPercent}
	os.Exit(s.run(os.Args))
}

// run runs a command line, and returns the exit status.
func (s *session) run(argv []string) int {
	args := argv[1:]
	if name := stock.Program(strings.TrimSuffix(filepath.Base(argv[0]), ".exe")); name == stock.ARP || name == stock.NDP {
		args = append([]string{string(name)}, args...)
	}
	if program, rest, ok := cutStockCommand(args); ok {
		return s.finish(s.runStock(program, rest))
	}
	app := s.newApp()
	command, args, err := arrange(app, args)
	if err == nil {
		if command != nil && app.Command(args[0]) != nil {
			// The other commands are dropped, because urfave/cli would set up each of them and check all their flags.
			app.Commands = []*cli.Command{app.Command(args[0])}
		}
		err = app.Run(context.Background(), append([]string{app.Name}, args...))
	}
	if err != nil && command != nil && command.Name == "check" {
		return s.checkFailed(err)
	}
	return s.finish(err)
}

func (s *session) finish(err error) int {
	s.complain(err)
	if err != nil && !isClosedPipe(err) {
		return query.StatusError
	}
	return s.status
}

func (s *session) newApp() *cli.Command {
	app := &cli.Command{
		Name:      "ngarp",
		Usage:     "find the subscribers, entries and circuits of a FreeBSD router",
		UsageText: "ngarp COMMAND [options] [arguments]",
		Description: `ngarp reads a live FreeBSD kernel, or with --from a capture on any system.
Options may stand before or after the command and its arguments.

Examples:
  ngarp show acct-1001
  ngarp list 100.64.0.2
  ngarp capture router.tgz
  ngarp --from router.tgz nodes --tree`,
		Flags: []cli.Flag{fromFlag(), &cli.BoolFlag{Name: "version", Usage: "print the version and its commit", HideDefault: true, Local: true}},
		Commands: []*cli.Command{
			s.subscriberCommand(), s.topCommand(), s.listCommand(), s.nodesCommand(), s.captureCommand(), s.inspectCommand(), s.diffCommand(), s.checkCommand(),
			s.metricsCommand(), s.watchCommand(), s.historyCommand(), s.exportCommand(), s.applyCommand(), s.ifaceCommand(),
			stockCommand(stock.ARP), stockCommand(stock.NDP),
		},
		Action: func(_ context.Context, c *cli.Command) error {
			if !c.Bool("version") {
				return needCommand(c, "ngarp")
			}
			return s.printVersion()
		},
		Writer: s.stdout, ErrWriter: s.stderr, HideVersion: true,
		ExitErrHandler: func(context.Context, *cli.Command, error) {},
		OnUsageError:   passUsageError,
	}
	for _, command := range app.Commands {
		tidy(command)
	}
	return app
}

// tidy lets "help" be an argument, and lets names and paths hold commas.
func tidy(command *cli.Command) {
	command.HideHelpCommand, command.DisableSliceFlagSeparator = true, true
	for _, sub := range command.Commands {
		tidy(sub)
	}
}

// passUsageError keeps usage errors off stdout. Of a bad number it keeps the cause, without the Go function that found it.
func passUsageError(_ context.Context, _ *cli.Command, err error, _ bool) error {
	if problem, detail, ok := strings.Cut(err.Error(), ": strconv.Parse"); ok {
		return errors.New(problem + detail[max(strings.LastIndex(detail, ": "), 0):])
	}
	return err
}

func needCommand(c *cli.Command, parent string) error {
	var names []string
	for _, command := range c.VisibleCommands() {
		names = append(names, command.Name)
	}
	problem := "a command is needed"
	if c.Args().Present() {
		problem = fmt.Sprintf("%q is no command", c.Args().First())
	}
	return errors.New(problem + "; use " + strings.Join(names, ", ") + ", or see " + parent + " --help")
}
