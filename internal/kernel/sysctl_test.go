package kernel_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func TestATableThatChangesSize(t *testing.T) {
	const recordSize = 224
	r := synth.QinQ(300, 10)
	whole := r.NeighborDump(false)
	for name, c := range map[string]struct {
		sizes     []int // sizes has the number of records in the table at each call in turn.
		silentCut bool
	}{
		"grows five times":     {sizes: []int{100, 800, 800, 1000, 1000, 1300, 1300, 1800, 1800, 2900, 2900, 3300}},
		"shrinks":              {sizes: []int{3300, 3300, 3300, 20}},
		"is cut with no error": {sizes: []int{3300, 3300, 1000, 3300}, silentCut: true},
		"is empty":             {sizes: []int{0}},
	} {
		fake, sizes := scripted.FromRouter(t, r), c.sizes
		fake.SilentCut, fake.Before = c.silentCut, func(call string) error {
			if strings.HasSuffix(call, "arp") && len(sizes) > 0 {
				fake.ARP, sizes = whole[:recordSize*sizes[0]], sizes[1:]
			}
			return nil
		}
		got, err := kernel.New(fake).Neighbors(kernel.Inet)
		if want := whole[:recordSize*c.sizes[len(c.sizes)-1]]; err != nil || !bytes.Equal(got, want) {
			t.Errorf("a table that %s gives %d bytes, want %d: %v", name, len(got), len(want), err)
		}
	}
}

// Asking for the size costs the kernel a walk of the whole table.
func TestOnlyAnUnusualTableIsAskedForItsSize(t *testing.T) {
	for learnedOnEach, want := range map[int]int{1: 0, 10: 1} {
		fake := scripted.FromRouter(t, synth.QinQ(300, learnedOnEach))
		got, err := kernel.New(fake).Neighbors(kernel.Inet)
		if asked := fake.Count("size of arp"); err != nil || !bytes.Equal(got, fake.ARP) || asked != want {
			t.Errorf("with %d hosts on each interface, the size is asked for %d times, want %d: %v", learnedOnEach, asked, want, err)
		}
	}
}

func TestOnlyADumpThatIsGivenBackGivesUpItsMemory(t *testing.T) {
	fake := scripted.FromRouter(t, synth.QinQ(300, 1))
	k := kernel.New(fake)
	table, err := k.Neighbors(kernel.Inet)
	if err != nil {
		t.Fatal(err)
	}
	k.GiveBack(table)
	list, err := k.Interfaces(kernel.AnyFamily, 0)
	if err != nil || &list[0] != &table[0] {
		t.Fatalf("the interface list did not reuse the memory of the table: %v", err)
	}
	if _, err := k.Neighbors(kernel.Inet); err != nil || !bytes.Equal(list, fake.InterfaceList) {
		t.Errorf("a later dump changed the interface list: %v", err)
	}
}
