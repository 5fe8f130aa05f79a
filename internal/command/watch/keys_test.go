package watch_test

import (
	"net/netip"
	"testing"

	"github.com/ngarp/ngarp/internal/command/watch"
	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

// Both subscribers get a new entry and then lose their link. Only ngeth1 has the keys.
func TestEveryKindOfKeySelectsItsSubscriber(t *testing.T) {
	const (
		created = `created ngeth1 circuit ix0:101.3 "flat acct-1"`
		entry   = `new 10.0.1.9 02:5b:00:00:01:00 on ngeth1 circuit ix0:101.3 "flat acct-1"`
		down    = `down ngeth1 circuit ix0:101.3 "flat acct-1"`
	)
	for _, c := range []struct {
		key         string
		early, late []string
	}{
		{"acct-1", []string{entry, down}, []string{created, entry, down}},
		{"ACCT-1", []string{entry, down}, []string{created, entry, down}},
		{"101.3", []string{entry, down}, []string{created, entry, down}},
		// A MAC belongs to an entry, and an event about an interface has none.
		{"025B.0000.0100", []string{entry}, []string{entry}},
		{"2-5b-0-0-1-0", []string{entry}, []string{entry}},
	} {
		selection, err := (&match.Request{Keys: []string{c.key}}).Selection()
		must(t, err)
		for name, want := range map[string][]string{"early": c.early, "late": c.late} {
			t.Run(c.key+" "+name, func(t *testing.T) {
				r := synth.QinQ(2, 1)
				other, wanted := r.Named("ngeth0"), r.Named("ngeth1")
				other.Description, wanted.Description = "flat acct-10", "flat acct-1"
				first, arrivals := r, [][]byte(nil)
				if name == "late" {
					first, arrivals = synth.QinQ(1, 1), [][]byte{synth.NetlinkInterface(parse.NetlinkNewLink, wanted.Interface)}
				}
				fake := scripted.FromRouter(t, first)
				got := play(t, fake, watch.Options{Selection: selection}, func() {
					fake.Become(r)
					fake.Events = arrivals
				}, func() {
					for _, ifc := range []*synth.Interface{other, wanted} {
						line := ifc.Name[len("ngeth")] - '0'
						n := r.Learn(ifc, netip.AddrFrom4([4]byte{10, 0, line, 9}), parse.MAC{2, 0x5b, 0, 0, line, 0})
						fake.Events = append(fake.Events, heard(ifc.Index, n.IP.String(), string(n.MAC)))
					}
				}, func() {
					for _, ifc := range []*synth.Interface{other, wanted} {
						ifc.LinkState = parse.LinkDown
						fake.Events = append(fake.Events, synth.NetlinkInterface(parse.NetlinkNewLink, ifc.Interface))
					}
				})
				recorded.Same(t, got, want)
			})
		}
	}
}
