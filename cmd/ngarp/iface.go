package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/command/iface"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/router"
)

func (s *session) ifaceCommand() *cli.Command {
	return &cli.Command{
		Name:  "iface",
		Usage: "show or change one interface without listing the others",
		Description: `Changes need root, and refuse --from.

Examples:
  ngarp iface show ngeth0
  ngarp iface set ngeth0 mtu 1492 up
  ngarp iface batch vlans.txt`,
		Flags:  []cli.Flag{refusedFromFlag()},
		Action: func(c *cli.Context) error { return needCommand(c, "ngarp iface") },
		Subcommands: []*cli.Command{
			s.showCommand(),
			s.changeCommand(iface.Set, "change an interface, in ifconfig's words", "NAME WORD...", `The words are:
  up, down, mtu N, name NEW, description TEXT, -description
  inet ADDRESS/LENGTH [PEER] [alias|-alias]    (or netmask MASK, broadcast ADDRESS)
  inet6 ADDRESS[/LENGTH] [PEER] [alias|-alias] (or prefixlen N)
  inet6 ifdisabled, inet6 -ifdisabled
As in ifconfig, inet without alias replaces the interface's first IPv4 address.

Examples:
  ngarp iface set ngeth0 description "Block 4, flat 12" up
  ngarp iface set vlan7 inet 192.0.2.1/24 alias`),
			s.changeCommand(iface.Create, "create an interface", "NAME [vlan N vlandev PARENT] [WORD...]", `The words of set may follow. If the kernel picks the unit, the name is printed.

Examples:
  ngarp iface create vlan7 vlan 7 vlandev ix0
  ngarp iface create ix0.410 inet 192.0.2.1/24`),
			s.changeCommand(iface.Destroy, "destroy an interface", "NAME", `For an ngeth or ng interface, this shuts down its netgraph node.

Examples:
  ngarp iface destroy vlan7`),
			s.batchCommand(),
		},
	}
}

func (s *session) showCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "show an interface's flags, addresses, counters, node and circuit",
		ArgsUsage: "NAME",
		Description: `Examples:
  ngarp iface show ngeth0
  ngarp iface show vlan7 --from router.tgz -o json`,
		Flags: slices.Concat(inputFlags(), outputFlags(usualFormats)),
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 {
				return errors.New("iface show takes one interface NAME")
			}
			return s.query(c, func(r *router.Router, o ask.Output) (*ask.Report, error) {
				return iface.Show(c.Context, r, c.Args().First())
			})
		},
	}
}

func changeFlags() []cli.Flag {
	return []cli.Flag{refusedFromFlag(), switchFlag("dry-run", "check and print the commands, and change nothing")}
}

func refuseFrom(c *cli.Context) error {
	if c.IsSet("from") {
		return fmt.Errorf("iface %s changes the running kernel, and takes no --from", c.Command.Name)
	}
	return nil
}

func (s *session) changeCommand(verb iface.Verb, usage, args, description string) *cli.Command {
	return &cli.Command{
		Name: string(verb), Usage: usage, ArgsUsage: args, Description: description, Flags: changeFlags(),
		Action: func(c *cli.Context) error {
			if err := refuseFrom(c); err != nil {
				return err
			}
			command, err := iface.Parse(append([]string{string(verb)}, c.Args().Slice()...))
			if err != nil {
				return err
			}
			if c.Bool("dry-run") {
				return s.printCommands(command)
			}
			k, err := s.kernelToChange()
			if err != nil {
				return err
			}
			return s.apply(k, &command)
		},
	}
}

func (s *session) printCommands(commands ...iface.Command) error {
	out := render.NewBuffer(s.stdout, render.Table)
	for _, command := range commands {
		out.Keep(append(render.AppendPrintable(out.Bytes(), command.String()), '\n'))
	}
	return out.Flush()
}

func (s *session) kernelToChange() (*kernel.Kernel, error) {
	k, err := s.openKernel()
	if errors.Is(err, kernel.ErrNotFreeBSD) {
		err = errors.New("changing an interface needs FreeBSD; --dry-run works on any system")
	}
	return k, err
}

func (s *session) apply(k *kernel.Kernel, command *iface.Command) error {
	name, err := command.Apply(k)
	if err == nil && command.Verb == iface.Create && name != command.Name {
		_, err = fmt.Fprintln(s.stdout, render.Printable(name))
	}
	return err
}
