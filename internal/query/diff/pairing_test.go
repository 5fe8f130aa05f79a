package diff_test

import (
	"fmt"
	"net/netip"
	"testing"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/diff"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

func TestRowsArePaired(t *testing.T) {
	// These are places in the model's list of entries. The last two have the same link-local address.
	const hostOn0, hostOn1, linkLocalOn0, linkLocalOn1 = 1, 3, 6, 7
	model := func() *synth.Router {
		r := synth.QinQ(3, 1)
		r.Learn(r.Named("ngeth0"), netip.MustParseAddr("fe80::2"), parse.MAC("first."))
		r.Learn(r.Named("ngeth1"), netip.MustParseAddr("fe80::2"), parse.MAC("second"))
		return r
	}
	move := func(r *synth.Router, entry int) { r.Neighbors[entry].Index = r.Named("ngeth2").Index }
	newMAC := func(r *synth.Router, entry int) { r.Neighbors[entry].MAC = parse.MAC("third.") }
	later := func(r *synth.Router) { r.Uptime, r.Unix = r.Uptime+100, r.Unix+100 }
	selecting := func(s match.Request) diff.Request { return diff.Request{Request: s} }
	ipv4, ipv6, unheard := selecting(match.Request{IPv4: true}), selecting(match.Request{IPv6: true}), diff.Request{Unheard: true}
	for name, c := range map[string]struct {
		change  func(*synth.Router)
		request diff.Request
		want    []string
	}{
		"a link-local address follows its MAC": {func(r *synth.Router) { move(r, linkLocalOn0) }, ipv6, []string{"moved fe80::2"}},
		"a link-local address alone is no host": {
			func(r *synth.Router) { move(r, linkLocalOn0); newMAC(r, linkLocalOn0) }, ipv6, []string{"gone fe80::2", "new fe80::2"},
		},
		"a new MAC":             {func(r *synth.Router) { newMAC(r, linkLocalOn0) }, ipv6, []string{"mac fe80::2"}},
		"a move with a new MAC": {func(r *synth.Router) { move(r, hostOn0); newMAC(r, hostOn0) }, ipv4, []string{"moved 10.0.0.2"}},
		"a move out of the selection": {
			func(r *synth.Router) { move(r, hostOn0) }, selecting(match.Request{Circuits: []string{"ix0:101.2"}}), []string{"moved 10.0.0.2"},
		},
		"an entry that lost its MAC": {func(r *synth.Router) { r.Neighbors[hostOn0].MAC = nil }, ipv4, []string{"gone 10.0.0.2"}},
		"a hook that lost its tag": {
			func(r *synth.Router) { r.Named("ngeth0").Node.Hooks[0].Peer.Hooks[1].Tag = 0 }, ipv4, []string{"moved 10.0.0.2"},
		},
		"exchanged names": {func(r *synth.Router) {
			a, b := r.Named("ngeth0"), r.Named("ngeth1")
			a.Name, b.Name = b.Name, a.Name
		}, ipv6, []string{"renamed fe80::2", "renamed fe80::2"}},
		"only ageing": {
			func(r *synth.Router) { later(r); r.Neighbors[linkLocalOn0].State = parse.NDStale }, selecting(match.Request{Interfaces: []string{"*"}}), nil,
		},
		"some hosts are heard again": {func(r *synth.Router) {
			later(r)
			r.Neighbors[hostOn0].Expire, r.Neighbors[linkLocalOn1].Expire = r.Uptime+synth.ARPLifetime, r.Unix+630
			r.Neighbors[hostOn1].Expire++
			r.Neighbors[linkLocalOn0].State = parse.NDStale
			r.Neighbors[linkLocalOn0].Expire += synth.StaleLifetime
		}, unheard, []string{"unheard fe80::2", "unheard 10.0.2.2"}},
		"a wall clock that suggests a reboot": {func(r *synth.Router) { r.Unix += 1e6 }, unheard, nil},
	} {
		t.Run(name, func(t *testing.T) {
			q, err := diff.Prepare(c.request)
			if err != nil {
				t.Fatal(err)
			}
			after := model()
			c.change(after)
			changes, outcome, err := q.Answer(snapshot.Of(t, "before", model(), q.Need()), snapshot.Of(t, "after", after, q.Need()))
			if err != nil || outcome.Status != min(len(c.want), query.StatusNegative) {
				t.Errorf("the outcome is %+v: %v", outcome, err)
			}
			var got []string
			for _, change := range changes {
				got = append(got, fmt.Sprint(change.Kind, " ", change.Row().IP))
			}
			recorded.Same(t, got, c.want)
		})
	}
}
