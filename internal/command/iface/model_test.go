package iface_test

import (
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/command/iface"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// preferSource is IN6_IFF_PREFER_SOURCE.
const preferSource = 0x100

// model runs commands on a kernel whose interfaces do change.
type model struct {
	*scripted.Machine
	t *testing.T
	// removed names the netgraph nodes that have gone, oldest first, but for the ether nodes.
	removed []string
	// keepsGoing makes a batch go on after an error, which then counts as a note.
	keepsGoing bool
}

// newModel returns a router with the trunk ix0, ngeth0 to ngeth9 and ng0.
func newModel(t *testing.T) *model {
	r := synth.NewRouter(synth.AMD64)
	r.AddTrunk("ix0").Flags |= parse.InterfaceBroadcast
	for i := range 10 {
		r.AddEiface(fmt.Sprint("ngeth", i)).Flags |= parse.InterfaceBroadcast
	}
	r.Attach(r.AddInterface("ng0", parse.IfVirtual), "iface")
	return &model{Machine: scripted.NewMachine(t, r), t: t}
}

// outcome is what a command or a batch had to say, and how much it changed.
type outcome struct {
	err, notes string
	writes     int
}

func (m *model) edit(do func(*iface.Editor) error) (o outcome) {
	m.Edited()
	before, nodes := len(m.Writes), m.Router.Clone().Nodes
	e := iface.NewEditor(kernel.New(m), iface.Listener{Created: func(string) error { return nil }, Note: func(text string) { o.notes += text + "\n" }})
	if err := do(e); err != nil {
		o.err = err.Error()
	}
	e.Close()
	o.writes = len(m.Writes) - before
	for _, n := range nodes {
		if m.NodeAt(n.ID) == nil && n.Type != ngbridge.TypeEther {
			m.removed = append(m.removed, n.Name)
		}
	}
	return o
}

func (m *model) command(line string) outcome {
	m.t.Helper()
	c, err := iface.Parse(strings.Fields(line))
	if err != nil {
		m.t.Fatal(err)
	}
	return m.edit(func(e *iface.Editor) error { return e.Apply(&c) })
}

// batch runs lines that are separated by semicolons.
func (m *model) batch(lines string) outcome {
	m.t.Helper()
	commands, err := iface.ParseBatch("b", []byte(strings.ReplaceAll(lines, ";", "\n")))
	if err != nil {
		m.t.Fatal(err)
	}
	b, failures := &iface.Batch{Name: "b", Commands: commands}, ""
	if m.keepsGoing {
		b.Failed = func(err error) { failures += err.Error() + "\n" }
	}
	o := m.edit(func(e *iface.Editor) error { return e.Run(m.t.Context(), b) })
	o.notes += failures
	return o
}

// show describes an interface in one line.
func (m *model) show(name string) string {
	ifc := m.Named(name)
	if ifc == nil {
		return "absent"
	}
	text := fmt.Sprintf("up=%v mtu=%d fib=%d ether=%v %q", ifc.Flags&parse.InterfaceUp != 0, ifc.MTU, ifc.FIB, ifc.MAC, ifc.Description)
	if ifc.Parent != "" {
		text += fmt.Sprintf(" %s:%d/%x", ifc.Parent, ifc.Tag, m.Extra(ifc).Protocol)
	}
	var prefixes []netip.Prefix
	for _, address := range ifc.Addresses {
		prefixes = append(prefixes, address.Prefix)
	}
	return text + fmt.Sprint(" ", prefixes)
}
