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

const circuitHelp = `Where no interface has the name, it can be a whole circuit: ix0:100.12, or 100.12
if only one trunk has that. Exactly one interface must have the circuit, confirmed,
and it must not be a PPP session.

`

func (s *session) ifaceCommand() *cli.Command {
	return &cli.Command{
		Name:  "iface",
		Usage: "show or change one interface without listing the others",
		Description: `Changes need root, and refuse --from. show, set and destroy take a whole circuit
in place of a name. A change lasts until the next boot.

Examples:
  ngarp iface show ngeth0
  ngarp iface set ngeth0 mtu 1492 up
  ngarp iface batch vlans.txt`,
		Flags:  []cli.Flag{refusedFromFlag()},
		Action: func(c *cli.Context) error { return needCommand(c, "ngarp iface") },
		Subcommands: []*cli.Command{
			s.showCommand(),
			s.changeCommand(iface.Set, "change an interface, in ifconfig's words", "NAME|CIRCUIT WORD...", circuitHelp+`The words are:
  up, down, mtu N, name NEW, description TEXT, -description, ether MAC, fib N, metric N
  inet ADDRESS/LENGTH [PEER] [alias|-alias]    (or netmask MASK, broadcast ADDRESS)
  inet6 ADDRESS[/LENGTH] [PEER] [alias|-alias] (or prefixlen N)
  vlan N, vlandev PARENT, -vlandev, vlanproto 802.1q|802.1ad, vlanpcp N
These switch something on, and with a leading minus off:
  arp, staticarp, promisc, monitor
  inet6 ifdisabled, auto_linklocal, accept_rtadv, no_radr, no_dad, no_prefer_iface, nud
  rxcsum, txcsum, rxcsum6, txcsum6, tso, tso4, tso6, lro
  vlanmtu, vlanhwtag, vlanhwcsum, vlanhwfilter, vlanhwtso
A word changes nothing if the interface is that way already. As in ifconfig, inet
with a new address and without alias replaces the interface's first IPv4 address.

Examples:
  ngarp iface set ngeth0 description "Block 4, flat 12" up
  ngarp iface set vlan7 inet 192.0.2.1/24 alias`),
			s.changeCommand(iface.Create, "create an interface", "NAME [vlan N vlandev PARENT] [WORD...]", `The words of set may follow. If the kernel picks the unit, the name is printed.

Examples:
  ngarp iface create vlan7 vlan 7 vlandev ix0
  ngarp iface create ix0.410 inet 192.0.2.1/24`),
			s.changeCommand(iface.Destroy, "destroy an interface", "NAME|CIRCUIT", circuitHelp+`For an ngeth or ng interface, this shuts down its netgraph node, and says what
that leaves behind, such as an ng_car node and its VLAN filter.

Examples:
  ngarp iface destroy vlan7
  ngarp iface destroy --circuit ngeth12`, circuitSwitch()),
			s.batchCommand(),
		},
	}
}

func (s *session) showCommand() *cli.Command {
	return &cli.Command{
		Name:      "show",
		Usage:     "show an interface's flags, addresses, counters, node and circuit",
		ArgsUsage: "NAME|CIRCUIT",
		Description: circuitHelp + `Examples:
  ngarp iface show ngeth0
  ngarp iface show ix0:100.12
  ngarp iface show vlan7 --from router.tgz -o json`,
		Flags: slices.Concat(inputFlags(), outputFlags(usualFormats)),
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 {
				return errors.New("iface show takes one interface NAME")
			}
			return s.query(c, func(r *router.Router, _ ask.Output) (*ask.Report, error) {
				return iface.Show(c.Context, r, c.Args().First())
			})
		},
	}
}

func changeFlags() []cli.Flag {
	return []cli.Flag{refusedFromFlag(), switchFlag("dry-run", "check and print the commands, and change nothing")}
}

func circuitSwitch() cli.Flag {
	return switchFlag("circuit", "with a destroyed interface, remove the netgraph nodes and the VLAN filter that served only it")
}

func refuseFrom(c *cli.Context) error {
	if given(c, "from") {
		return fmt.Errorf("iface %s changes the running kernel, and takes no --from", c.Command.Name)
	}
	return nil
}

func (s *session) changeCommand(verb iface.Verb, usage, args, description string, flags ...cli.Flag) *cli.Command {
	return &cli.Command{
		Name: string(verb), Usage: usage, ArgsUsage: args, Description: description, Flags: append(changeFlags(), flags...),
		Action: func(c *cli.Context) error {
			if err := refuseFrom(c); err != nil {
				return err
			}
			command, err := iface.Parse(append([]string{string(verb)}, c.Args().Slice()...))
			if err != nil {
				return err
			}
			command.Circuit = command.Circuit || verb == iface.Destroy && c.Bool("circuit")
			if c.Bool("dry-run") {
				return s.printCommands(command)
			}
			editor, err := s.openEditor()
			if err != nil {
				return err
			}
			defer editor.Close()
			return editor.Apply(&command)
		},
	}
}

func (s *session) printCommands(commands ...iface.Command) error {
	out := render.NewBuffer(s.stdout, render.Table)
	for _, command := range commands {
		out.Keep(append(append(out.Bytes(), command.String()...), '\n'))
	}
	return out.Flush()
}

func (s *session) openEditor() (*iface.Editor, error) {
	k, err := s.openKernel()
	if errors.Is(err, kernel.ErrNotFreeBSD) {
		return nil, errors.New("changing an interface needs FreeBSD; --dry-run works on any system")
	} else if err != nil {
		return nil, err
	}
	return iface.NewEditor(k, iface.Listener{Note: s.warn, Created: s.printCreated}), nil
}

// printCreated does not wrap its error, because a closed pipe counts as success
// elsewhere, and here it stops a batch halfway.
func (s *session) printCreated(name string) error {
	if _, err := fmt.Fprintln(s.stdout, render.Printable(name)); err != nil {
		return fmt.Errorf("%s was created, but its name could not be printed: %s", name, err.Error())
	}
	return nil
}
