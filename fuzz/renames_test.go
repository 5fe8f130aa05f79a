package fuzz

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// operator changes the ngeths of a router with one outer tag, as its kernel would.
type operator struct {
	*synth.Router
	outer   *synth.Node
	nextTag uint16
	// jailed holds the interfaces that are in a jail. They keep their indexes there.
	jailed []*synth.Interface
}

func newOperator(ngeths int) *operator {
	r := synth.QinQ(ngeths, 1)
	return &operator{Router: r, outer: r.Named("ngeth0").Node.Hooks[0].Peer, nextTag: 500}
}

func (o *operator) remove(ifc *synth.Interface) {
	o.Interfaces = slices.DeleteFunc(o.Interfaces, func(other *synth.Interface) bool { return other == ifc })
	o.Neighbors = slices.DeleteFunc(o.Neighbors, func(n parse.Neighbor) bool { return n.Index == ifc.Index })
	ifc.Addresses = nil
}

// populate gives an interface an address and one subscriber.
func (o *operator) populate(ifc *synth.Interface) {
	o.AddAddress(ifc, netip.PrefixFrom(netip.AddrFrom4([4]byte{10, 200, byte(ifc.Index), 1}), 24))
	o.Learn(ifc, netip.AddrFrom4([4]byte{10, 200, byte(ifc.Index), 2}), parse.MAC{2, 0x5c, 0, 0, 0, byte(ifc.Index)})
}

// recreate destroys an ngeth and makes one on another tag, which gets its index and, if that is free, its first name.
func (o *operator) recreate(old *synth.Interface) {
	name := old.Node.Name
	o.remove(old)
	o.Shutdown(old.Node)
	if o.Named(name) != nil {
		name = fmt.Sprint("ngeth", o.nextTag)
	}
	ifc := o.AddEiface(name)
	ifc.Index, ifc.MAC = old.Index, parse.MAC{2, 0, 2, 0, byte(o.nextTag >> 8), byte(o.nextTag)}
	ifc.Circuit = ngbridge.Circuit{Trunk: "ix0", Tags: []uint16{101, o.nextTag}}
	synth.Connect(o.outer, fmt.Sprint("v", o.nextTag), ifc.Node, "ether")
	o.outer.Hooks[len(o.outer.Hooks)-1].Tag = o.nextTag
	o.nextTag++
	o.populate(ifc)
}

func (o *operator) jail(ifc *synth.Interface) {
	o.remove(ifc)
	o.jailed = append(o.jailed, ifc)
}

// release takes back the interface that was jailed last, which goes to the end of the list.
func (o *operator) release() {
	last := len(o.jailed) - 1
	if last < 0 || o.Named(string(o.jailed[last].Name)) != nil {
		return
	}
	o.Interfaces = append(o.Interfaces, o.jailed[last])
	o.populate(o.jailed[last])
	o.jailed = o.jailed[:last]
}

// exchangeLastTwo leaves two ngeths with each other's names, while names, node IDs and indexes all seem in order.
func (o *operator) exchangeLastTwo() {
	a, b := o.Interfaces[len(o.Interfaces)-2], o.Interfaces[len(o.Interfaces)-1]
	o.recreate(a)
	a = o.Interfaces[len(o.Interfaces)-1]
	o.jail(b)
	o.release()
	a.Name, b.Name = b.Name, a.Name
}

// genRenamedRouter makes up a router of over 64 ngeths, after renames, reused indexes and trips into a jail.
// The interfaces that are still in the jail are not in its list, and their nodes are in its graph.
func genRenamedRouter(t *rapid.T) *synth.Router {
	o := newOperator(rapid.IntRange(75, 90).Draw(t, "ngeths"))
	// The changes go to a few neighbors at either end, where one can hide another.
	pick := func() *synth.Interface {
		ngeths := o.Interfaces[2:]
		return ngeths[(rapid.IntRange(-4, 3).Draw(t, "position")+len(ngeths))%len(ngeths)]
	}
	changes := []string{"exchange the last two", "exchange names", "rename", "recreate", "jail", "jail and pass the name on", "release"}
	for i, change := range rapid.SliceOfN(rapid.SampledFrom(changes), 1, 8).Draw(t, "changes") {
		ifc, other := pick(), pick()
		switch change {
		case "exchange the last two":
			o.exchangeLastTwo()
		case "exchange names":
			ifc.Name, other.Name = other.Name, ifc.Name
		case "rename":
			ifc.Name = fmt.Append(nil, "flat", i)
		case "recreate":
			o.recreate(ifc)
		case "jail":
			o.jail(ifc)
		case "jail and pass the name on":
			o.jail(ifc)
			other.Name = ifc.Name
		case "release":
			o.release()
		}
	}
	return o.Router
}

// checkPairs requires each node's interface and each interface's circuit to be the model's, and confirmed.
func checkPairs(t *rapid.T, r *synth.Router, src source.Source) {
	snap, err := router.FromSource(src).Read(t.Context(), router.Need{Circuits: true, Nodes: true})
	must(t, err)
	var got, want []string
	for _, n := range snap.Nodes {
		if n.Interface != nil {
			got = append(got, fmt.Sprint(n.ID, " ", string(n.Interface.Name), " ", n.Port.Circuit, " ", n.Port.Certainty))
		}
	}
	for _, ifc := range r.Interfaces[1:] {
		want = append(want, fmt.Sprint(ifc.Node.ID, " ", string(ifc.Name), " ", ifc.Circuit, " ", ngbridge.Confirmed))
	}
	slices.Sort(want)
	same(t, "the nodes", got, want)
}

func TestEachNodeHasItsOwnInterfaceLiveAndCaptured(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		r := genRenamedRouter(t)
		running := live.Source{Kernel: kernel.New(scripted.FromRouter(outer, r))}
		saved := captureOf(t, running)
		checkPairs(t, r, running)
		checkPairs(t, r, saved)
		same(t, "the capture's rows", []string{listing(t, saved, match.Request{})}, []string{listing(t, running, match.Request{})})
	})
}

func TestANarrowReadingHasTheRowsOfTheWholeOne(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		r := genRenamedRouter(t)
		running := live.Source{Kernel: kernel.New(scripted.FromRouter(outer, r))}
		ifc := rapid.SampledFrom(r.Interfaces[1:]).Draw(t, "interface")
		name, circuit := string(ifc.Name), ifc.Circuit.String()
		for _, request := range []match.Request{
			{Keys: []string{name}}, {Keys: []string{circuit}}, {Keys: []string{ifc.Node.ID.String()}}, {Keys: []string{cmp.Or(ifc.Node.Name, name)}},
			{Interfaces: []string{name}}, {Circuits: []string{circuit}},
		} {
			selection, err := request.Selection()
			must(t, err)
			narrow := selectedRows(t, running, selection)
			selection.KeepsOthers = true
			same(t, fmt.Sprintf("%+v", request), narrow, selectedRows(t, running, selection))
			if len(request.Keys) > 0 && len(narrow) == 0 {
				t.Fatalf("%v finds nobody", request.Keys)
			}
		}
	})
}

// selectedRows spells out the subscribers that a selection's keys find, and the entries that it selects.
func selectedRows(t *rapid.T, src source.Source, selection match.Selection) (rows []string) {
	snap, err := router.FromSource(src).Read(t.Context(), router.Need{Selection: selection, Circuits: true})
	must(t, err)
	for _, matches := range selection.Keys.Find(snap.Searchable()) {
		for _, m := range matches {
			rows = append(rows, fmt.Sprint(string(m.Interface.Name), m.Port.Node, m.Port.Circuit, m.Port.Certainty))
		}
	}
	filter := selection.Filter(snap.Searchable())
	for _, row := range snap.Entries {
		if filter.Entry(&row) {
			rows = append(rows, fmt.Sprint(row.IP, string(row.InterfaceName()), row.Port.Node, row.Circuit(), row.Port.Certainty))
		}
	}
	return rows
}

// The release that made this capture asked none of the hundred eiface nodes for its interface.
func TestAnOlderCaptureOpensWholeAndUnconfirmed(t *testing.T) {
	original := new(capture.Recording)
	must(t, original.AddPath("../cmd/ngarp/testdata/paired.tgz"))
	contents, err := original.Contents()
	must(t, err)
	packed, err := contents.Pack()
	must(t, err)
	repacked := new(capture.Recording)
	must(t, repacked.AddBytes("repacked", packed))
	for _, saved := range []*capture.Recording{original, repacked} {
		snap, err := router.FromSource(saved).Read(t.Context(), router.Need{Circuits: true, Nodes: true})
		must(t, err)
		unconfirmed := 0
		for _, n := range snap.Nodes {
			if n.Type == ngbridge.TypeEiface && n.Interface != nil && n.Port.Circuit.Known() && n.Port.Certainty == ngbridge.Unconfirmed {
				unconfirmed++
			}
		}
		if unconfirmed != 100 {
			t.Errorf("%s has %d unconfirmed circuits", saved.Name(), unconfirmed)
		}
	}
}
