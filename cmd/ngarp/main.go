// Command ngarp answers questions about the subscribers of a FreeBSD router, live
// or from a capture anywhere. It holds only flags and wiring: each command hands its
// request to a package below internal/command.
package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/stock"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/query"
)

func main() {
	s := &session{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, openKernel: kernel.Open, setGCPercent: debug.SetGCPercent}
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
			// The other commands are dropped, because urfave/cli would run a regular expression for each of their flags.
			app.Commands = []*cli.Command{app.Command(args[0])}
		}
		err = app.Run(append([]string{app.Name}, args...))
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

func (s *session) newApp() *cli.App {
	app := &cli.App{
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
		Flags: []cli.Flag{fromFlag(), &cli.BoolFlag{Name: "version", Usage: "print the version and its commit", DisableDefaultText: true}},
		Commands: []*cli.Command{
			s.subscriberCommand(), s.topCommand(), s.listCommand(), s.nodesCommand(), s.captureCommand(), s.inspectCommand(), s.diffCommand(), s.checkCommand(),
			s.metricsCommand(), s.watchCommand(), s.historyCommand(), s.exportCommand(), s.applyCommand(), s.ifaceCommand(),
			stockCommand(stock.ARP), stockCommand(stock.NDP),
		},
		Action: func(c *cli.Context) error {
			if !c.Bool("version") {
				return needCommand(c, "ngarp")
			}
			return s.printVersion()
		},
		Writer: s.stdout, ErrWriter: s.stderr, HideVersion: true,
		DisableSliceFlagSeparator: true, // Names and paths may hold commas.
		ExitErrHandler:            func(*cli.Context, error) {},
		OnUsageError:              passUsageError,
	}
	for _, command := range app.Commands {
		tidy(command)
	}
	return app
}

// tidy keeps usage errors off stdout, and lets "help" be an argument.
func tidy(command *cli.Command) {
	command.OnUsageError, command.HideHelpCommand = passUsageError, true
	for _, sub := range command.Subcommands {
		tidy(sub)
	}
}

func passUsageError(_ *cli.Context, err error, _ bool) error { return err }

func needCommand(c *cli.Context, parent string) error {
	var names []string
	for _, command := range c.Command.VisibleCommands() {
		names = append(names, command.Name)
	}
	problem := "a command is needed"
	if c.Args().Present() {
		problem = fmt.Sprintf("%q is no command", c.Args().First())
	}
	return errors.New(problem + "; use " + strings.Join(names, ", ") + ", or see " + parent + " --help")
}
