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

func TestOnlyTheSameTimeOfChangeProvesAnInterfaceTheSame(t *testing.T) {
	const microsecondsAt = 8
	read := func(change func(*synth.Interface)) *join.Interface {
		r := synth.QinQ(1, 0)
		model := r.Named("ngeth0")
		model.LastChange = [16]byte{0: 1, microsecondsAt: 7}
		change(model)
		list, _ := join.NewInterfaces(r.InterfaceDump(), parse.Auto)
		return list.ByIndex(model.Index)
	}
	earlier := read(func(*synth.Interface) {})
	if !read(func(i *synth.Interface) { i.Counters.InPackets++ }).IsSurelySameAs(earlier) {
		t.Error("traffic counts as a change")
	}
	for name, change := range map[string]func(*synth.Interface){
		"microsecond": func(i *synth.Interface) { i.LastChange[microsecondsAt]++ },
		"epoch":       func(i *synth.Interface) { i.Epoch++ },
		"name":        func(i *synth.Interface) { i.Name = []byte("other") },
		"index":       func(i *synth.Interface) { i.Index, i.Addresses = 99, nil },
		"MAC":         func(i *synth.Interface) { i.MAC = parse.MAC("newmac") },
	} {
		if read(change).IsSurelySameAs(earlier) {
			t.Errorf("an interface with another %s passes", name)
		}
	}
	if timeless := read(func(i *synth.Interface) { i.LastChange = [16]byte{} }); timeless.IsSurelySameAs(timeless) {
		t.Error("an interface with no time of change passes")
	}
}
