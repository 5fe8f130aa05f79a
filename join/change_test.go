package join_test

import (
	"maps"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

func TestRecountingAnInterface(t *testing.T) {
	r := synth.QinQ(2, 0)
	list, err := join.NewInterfaces(r.InterfaceDump(), parse.Auto)
	if err != nil {
		t.Fatal(err)
	}
	model, read := r.Named("ngeth0"), list.ByName("ngeth0")
	read.Detail().Description = "ann"
	kept := read.Detached()
	if kept.Description() != "ann" || !kept.HasAddress() || kept.Stamp() != read.Stamp() {
		t.Errorf("the copy is %+v", kept)
	}
	if _, known := kept.LastChange(); known {
		t.Error("a record with no time of change has one")
	}
	const sending = 0x400 // IFF_DRV_OACTIVE comes and goes with traffic.
	for i, step := range []struct {
		change func()
		isSame bool
	}{{func() {}, true}, {func() { model.Flags |= sending }, true}, {func() { model.Epoch++ }, false}} {
		step.change()
		model.Counters.InBytes++
		dump := r.InterfaceDump()
		records := maps.Collect(parse.InterfaceRecords(dump[:len(dump)-1]))
		if n, isSame := kept.Recount(records[model.Index]); isSame != step.isSame || isSame && n != model.Counters || len(records) != len(r.Interfaces) {
			t.Errorf("step %d gives %+v and %t, among %d", i, n, isSame, len(records))
		}
	}
	if _, isSame := kept.Recount(nil); isSame || join.OneInterface([]byte("junk")) != nil {
		t.Error("no records are an interface")
	}
}
