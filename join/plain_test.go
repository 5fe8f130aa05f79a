package join_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

const youngFrom = 4000

func plainOf(r *synth.Router) *join.Plain {
	for _, ifc := range r.Interfaces {
		ifc.Addresses = nil
	}
	return join.NewPlain(r.NeighborDump(false), r.InterfaceDump(), youngFrom)
}

func TestPlainNamesTheEntriesOfTheModelInBothOrders(t *testing.T) {
	for _, layout := range []synth.Layout{synth.AMD64, synth.I386} {
		r := synth.QinQ(3, 1)
		r.Layout = layout
		r.Named("ngeth1").Type = parse.IfVLAN
		r.AddInterface("ng0", parse.IfVirtual).Epoch = youngFrom // It is young, but has no entry.
		slices.Reverse(r.Neighbors)
		plain := plainOf(r)
		if plain == nil {
			t.Fatalf("%+v is refused", layout)
		}
		var byEntry, byInterface, got []string
		for _, n := range r.Neighbors {
			ifc := r.Interfaces[slices.IndexFunc(r.Interfaces, func(ifc *synth.Interface) bool { return ifc.Index == n.Index })]
			byEntry = append(byEntry, fmt.Sprintf("%s %v %v %v %d", ifc.Name, ifc.Type, n.IP, n.MAC, n.Expire))
		}
		byInterface = slices.Concat(byEntry[4:], byEntry[2:4], byEntry[:2])
		note := func(n *parse.Neighbor, name []byte) {
			got = append(got, fmt.Sprintf("%s %v %v %v %d", name, n.IfType, n.IP, n.MAC, n.Expire))
		}
		plain.ByEntry(note)
		plain.ByInterface(note)
		if want := slices.Concat(byEntry, byInterface); !slices.Equal(got, want) {
			t.Errorf("%+v: got %q, want %q", layout, got, want)
		}
	}
}

func TestPlainDeclinesWhatMustBeJudged(t *testing.T) {
	for name, change := range map[string]func(r *synth.Router){
		"a young interface":       func(r *synth.Router) { r.Named("ngeth1").Epoch = youngFrom },
		"an interface that went":  func(r *synth.Router) { r.Interfaces = r.Interfaces[:len(r.Interfaces)-1] },
		"no name":                 func(r *synth.Router) { r.Named("ngeth1").Name = nil },
		"an index that passed on": func(r *synth.Router) { r.AddInterface("new0", parse.IfEthernet).Index = r.Named("ngeth1").Index },
		"entries that lie apart": func(r *synth.Router) {
			r.Learn(r.Named("ngeth0"), netip.MustParseAddr("10.0.0.9"), parse.MAC{2, 0, 0, 0, 0, 9})
		},
	} {
		r := synth.QinQ(3, 1)
		change(r)
		if plainOf(r) != nil {
			t.Errorf("it accepts %s", name)
		}
	}
}
