package join_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

func textsOf(list *join.Neighbors) (texts []string) {
	list.Each(func(n *parse.Neighbor) { texts = append(texts, fmt.Sprint(*n)) })
	return texts
}

func TestPackingKeepsEveryWantedEntryAndTheFault(t *testing.T) {
	entries := 0
	check := func(name string, dump []byte, keep func(*parse.Neighbor) bool) {
		var want []string
		wantFault := join.EachNeighbor(dump, parse.Auto, func(n *parse.Neighbor) {
			if keep == nil || keep(n) {
				want = append(want, fmt.Sprint(*n))
			}
		})
		list, free, fault := join.PackNeighbors(slices.Clone(dump), parse.Auto, keep)
		clear(free[:cap(free)])
		recorded.Same(t, textsOf(list), want)
		if list.Len() != len(want) || fmt.Sprint(fault) != fmt.Sprint(wantFault) {
			t.Errorf("%s: got %d entries and %v, want %d and %v", name, list.Len(), fault, len(want), wantFault)
		}
		entries += len(want)
	}
	for _, name := range recorded.Names(t, "") {
		for _, file := range []string{"arp.bin", "ndp.bin"} {
			if recorded.Has(name, file) {
				whole := recorded.File(t, name, file)
				check(name, whole, nil)
				check(name, whole[:len(whole)*9/10], nil)
				check(name, whole, func(n *parse.Neighbor) bool { return n.Index%2 == 0 })
			}
		}
	}
	if entries == 0 {
		t.Error("the recordings have no entries")
	}
}

func TestAListGivesAnyEntryBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			list join.Neighbors
			want []string
		)
		bytesOf := func(label string, sizes ...int) []byte {
			size := rapid.SampledFrom(sizes).Draw(t, "size")
			return rapid.SliceOfN(rapid.Byte(), size, size).Draw(t, label)
		}
		for number := range rapid.IntRange(0, 5).Draw(t, "count") {
			n := parse.Neighbor{
				MAC: bytesOf("mac", 0, 5, 6, 20, 300), Expire: rapid.Int64().Draw(t, "expire"), Flags: parse.RouteFlags(rapid.Uint32().Draw(t, "flags")),
				Probes: rapid.Uint32().Draw(t, "probes"), Index: rapid.Uint16().Draw(t, "index"), State: parse.NDState(rapid.Int16().Draw(t, "state")),
				IfType: parse.IfType(rapid.Byte().Draw(t, "type")), WallClock: rapid.Bool().Draw(t, "wall clock"), Countdown: rapid.Bool().Draw(t, "countdown"),
			}
			n.IP, _ = netip.AddrFromSlice(bytesOf("ip", 0, 4, 16))
			want = append(want, fmt.Sprint(n))
			list.Add(&n)
			clear(n.MAC)
			if list.Index(number) != n.Index {
				t.Fatalf("the index is %d, want %d", list.Index(number), n.Index)
			}
		}
		if got := textsOf(&list); !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
