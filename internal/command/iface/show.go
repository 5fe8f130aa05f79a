package iface

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// card is all that is shown of an interface.
type card struct {
	join.Row
	addresses []string
	// peers are the far ends of a point-to-point interface.
	peers  []string
	parent string
	tag    uint16
}

// Show returns the interface with a name, or else with that circuit.
func Show(ctx context.Context, r *router.Router, word string) (*ask.Report, error) {
	if err := checkNameOrCircuit(word); err != nil {
		return nil, err
	}
	report, err := showByName(ctx, r, word, nil)
	circuit := wholeCircuit(word)
	if circuit == nil || !errors.Is(err, missingError(word)) {
		return report, err
	}
	snap, err := r.Read(ctx, router.Need{Selection: withoutEntries(), Subscribers: true})
	if err != nil {
		return nil, err
	}
	ifc, err := newCircuitIndex(snap).find(word)
	if err != nil {
		return nil, err
	}
	return showByName(ctx, r, string(ifc.Name), circuit)
}

// showByName returns one interface, which must still have the circuit unless that is nil.
func showByName(ctx context.Context, r *router.Router, name string, circuit *match.Circuit) (*ask.Report, error) {
	snap, err := r.Read(ctx, router.Need{Selection: withoutEntries(name), Subscribers: true, Descriptions: true, FIBs: true})
	if err != nil {
		return nil, err
	}
	outcome, err := query.Judge(snap, query.Demand{Present: part.Interfaces})
	if err != nil {
		return nil, err
	}
	ifc := snap.Interfaces.ByName(name)
	if ifc == nil {
		return nil, errors.Join(append(outcome.Faults, missingError(name))...)
	}
	if circuit != nil && !circuit.Is(ifc.Port.Circuit) {
		return nil, fmt.Errorf("%s lost the circuit %v while it was read; try again", name, circuit)
	}
	v := cardOf(ifc)
	return &ask.Report{Outcome: outcome, Rows: render.Rows[card]{Sheet: sheet(), Items: []card{v}, Text: v.writeText}}, nil
}

func cardOf(ifc *join.Interface) card {
	v := card{Row: join.Row{Interface: ifc, Index: ifc.Index, MAC: ifc.MAC, Port: ifc.Port}}
	for address := range v.Interface.Addresses() {
		text := address.Prefix.String()
		if !address.Prefix.IsValid() { // a netmask with holes
			text = address.Prefix.Addr().String()
		}
		if ifc.Flags&parse.InterfacePointToPoint != 0 && address.Peer.IsValid() {
			v.peers = append(v.peers, address.Peer.String())
		}
		v.addresses = append(v.addresses, text)
	}
	if ifc.Details != nil {
		v.parent, v.tag = ifc.Details.Parent, ifc.Details.Tag
	}
	return v
}

func (v *card) writeText(w io.Writer, _ render.Options) error {
	ifc, n := v.Interface, v.Interface.Counters()
	var out strings.Builder
	line := func(label, format string, args ...any) {
		if value := fmt.Sprintf(format, args...); value != "" {
			fmt.Fprintf(&out, "%-12s %s\n", label, render.Printable(value))
		}
	}
	if ifc.Knows(join.IndexFact) {
		line("interface", "%s (index %d)", ifc.Name, ifc.Index)
	} else {
		line("interface", "%s", ifc.Name)
	}
	line("description", "%s", ifc.Description())
	if ifc.Knows(join.LinkFact) {
		line("link", "%s", view.LinkOf(&v.Row))
		line("flags", "%s", strings.Join(ifc.Flags.Names(), ","))
		line("mtu", "%d", ifc.MTU)
	}
	line("mac", "%v", ifc.MAC)
	for _, address := range v.addresses {
		line("address", "%s", address)
	}
	line("peer", "%s", strings.Join(v.peers, " "))
	if v.parent != "" {
		line("vlan", "%d on %s", v.tag, v.parent)
	}
	if node := v.Port.Node; node != nil {
		line("node", "%v (%s, ID %v)", node, node.Type, node.ID)
	}
	line("circuit", "%v", v.Port.Circuit)
	if v.Port.Tunnel.IsValid() {
		line("tunnel", "%v to %v", v.Port.Transport, v.Port.Tunnel)
	}
	if ifc.FIB.Number != 0 {
		line("fib", "%d", ifc.FIB.Number)
	}
	line("note", "%s", v.Port.Note)
	if ifc.Knows(join.CountersFact) {
		line("in", "%d packets, %d bytes, %d errors, %d drops", n.InPackets, n.InBytes, n.InErrors, n.InDrops)
		line("out", "%d packets, %d bytes, %d errors", n.OutPackets, n.OutBytes, n.OutErrors)
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// ifKnown leaves a cell empty where the input, such as saved text, does not have a fact.
func ifKnown(fact join.Fact, write func(*render.Cell, *card)) func(*render.Cell, *card) {
	return func(c *render.Cell, v *card) {
		if v.Interface.Knows(fact) {
			write(c, v)
		}
	}
}

func sheet() *render.Sheet[card] {
	keys := strings.Fields("interface ifindex link description flags mtu mac addresses peers vlan_parent vlan_tag node node_id node_type trunk tags note " +
		"packets_in bytes_in errors_in discards_in packets_out bytes_out errors_out")
	counter := func(key string, of func(parse.Counters) uint64) render.Column[card] {
		return render.Column[card]{Key: key, Write: ifKnown(join.CountersFact, func(c *render.Cell, v *card) { c.Uint(of(v.Interface.Counters())) })}
	}
	own := []render.Column[card]{
		{Key: "flags", Write: ifKnown(join.LinkFact, func(c *render.Cell, v *card) { c.Texts(v.Interface.Flags.Names()) })},
		{Key: "mtu", Write: ifKnown(join.LinkFact, func(c *render.Cell, v *card) { c.Int(int64(v.Interface.MTU)) })},
		{Key: "mac", Write: func(c *render.Cell, v *card) { render.Text(c, v.MAC.String()) }},
		{Key: "addresses", Write: ifKnown(join.LinkFact, func(c *render.Cell, v *card) { c.Texts(v.addresses) })},
		{Key: "peers", Write: ifKnown(join.LinkFact, func(c *render.Cell, v *card) { c.Texts(v.peers) })},
		{Key: "vlan_parent", Write: func(c *render.Cell, v *card) { render.Text(c, v.parent) }},
		{Key: "vlan_tag", Write: func(c *render.Cell, v *card) {
			if v.parent != "" {
				c.Int(int64(v.tag))
			}
		}},
		counter("packets_in", func(n parse.Counters) uint64 { return n.InPackets }),
		counter("bytes_in", func(n parse.Counters) uint64 { return n.InBytes }),
		counter("errors_in", func(n parse.Counters) uint64 { return n.InErrors }),
		counter("discards_in", func(n parse.Counters) uint64 { return n.InDrops }),
		counter("packets_out", func(n parse.Counters) uint64 { return n.OutPackets }),
		counter("bytes_out", func(n parse.Counters) uint64 { return n.OutBytes }),
		counter("errors_out", func(n parse.Counters) uint64 { return n.OutErrors }),
	}
	shared := view.Placement(func(v *card) *join.Row { return &v.Row })
	return &render.Sheet[card]{Columns: slices.Concat(shared, own), JSON: slices.Concat(keys, []string{"transport", "tunnel", "fib"}), CSV: keys}
}
