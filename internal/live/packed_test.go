package live

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

func TestPackingKeepsEveryEntryAndTheFault(t *testing.T) {
	entries := 0
	for _, name := range recorded.Names(t, "") {
		for _, file := range []string{"arp.bin", "ndp.bin"} {
			if !recorded.Has(name, file) {
				continue
			}
			whole := recorded.File(t, name, file)
			for _, dump := range [][]byte{whole, whole[:len(whole)*9/10]} {
				var got, want []string
				wantFault := join.EachNeighbor(dump, parse.Auto, func(n *parse.Neighbor) { want = append(want, fmt.Sprint(*n)) })
				table, free, fault := packInPlace(slices.Clone(dump))
				clear(free[:cap(free)])
				table.Each(func(n *parse.Neighbor) { got = append(got, fmt.Sprint(*n)) })
				recorded.Same(t, got, want)
				if table.Count != len(want) || fmt.Sprint(fault) != fmt.Sprint(wantFault) {
					t.Errorf("%s/%s: got %d entries and %v, want %d and %v", name, file, table.Count, fault, len(want), wantFault)
				}
				entries += len(want)
			}
		}
	}
	if entries == 0 {
		t.Error("the recordings have no entries")
	}
}
