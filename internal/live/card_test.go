package live_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

func TestANarrowReadingKnowsWhatACardFilters(t *testing.T) {
	for vlans, want := range map[int]string{
		0:  "ix0 is not promiscuous, and the interface has a MAC of its own",
		1:  "ix0 has vlanhwfilter on, and no vlan(4) with tag 101",
		40: "ix0 has vlanhwfilter on, and no vlan(4) with tag 101",
	} {
		r := synth.QinQ(2000, 1)
		for i := range vlans {
			vlan := r.AddInterface(fmt.Sprint("vlan", i), parse.IfVLAN)
			vlan.Parent, vlan.Tag = "ix0", uint16(1+i)
		}
		files := r.Files()
		var links []source.Link
		if err := json.Unmarshal(files["links.json"], &links); err != nil {
			t.Fatal(err)
		}
		files["links.json"], _ = json.Marshal(append(links, source.Link{Name: "ix0", FiltersTags: true}))
		folder := t.TempDir()
		if err := synth.WriteFolder(folder, files); err != nil {
			t.Fatal(err)
		}
		fake := scripted.FromFolder(t, folder)
		snap := read(t, fake, router.Need{Subscribers: true, Limits: true, Selection: selectionOf(t, match.Request{Keys: []string{"10.0.7.2"}})})
		if got := snap.Interfaces.ByName("ngeth7").Port.Filtered; got != want || vlans <= 1 && fake.Count("interfaces") > 0 {
			t.Errorf("with %d vlan(4) and %d lists of interfaces: got %q", vlans, fake.Count("interfaces"), got)
		}
		taken, err := live.Source{Kernel: kernel.New(fake)}.Capture(false)
		if err != nil || !slices.ContainsFunc(taken.Links, func(l source.Link) bool { return l.Name == "ix0" && l.RealCard && l.FiltersTags }) {
			t.Errorf("the capture lacks the card: %v", err)
		}
	}
}
