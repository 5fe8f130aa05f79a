package top_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/query/top"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// model has the shaped lines "a" and "b" under tag 100, the plain line "c" under tag 200, the session "ng0" and the unhooked "d".
// The interface "spare" serves nobody.
func model() *synth.Router {
	r := synth.NewRouter(synth.AMD64)
	root, outer := r.AddNode("root", ngbridge.TypeVLAN), r.AddNode("outer", ngbridge.TypeVLAN)
	synth.Connect(r.AddTrunk("ix0").Node, "lower", root, "downstream")
	root.Filter(100, outer, "downstream")
	for i, name := range []string{"a", "b"} {
		car := r.AddNode("car-"+name, "car")
		car.Setting = r.Layout.CarRates(1000, 2000)
		outer.Filter(uint16(i+1), car, "lower")
		synth.Connect(car, "upper", r.AddEiface(name).Node, "ether")
	}
	root.Filter(200, r.AddEiface("c").Node, "ether")
	server := r.AddNode("server", "pppoe")
	root.Filter(300, server, "ethernet")
	r.AddSession(server, "ng0", "user", netip.MustParseAddr("100.70.0.1"))
	r.AddAddress(r.AddEiface("d"), netip.MustParsePrefix("198.51.100.1/30"))
	r.AddEiface("spare")
	return r
}

func shaperOf(r *synth.Router, name string) *synth.Node { return r.Named(name).Node.Hooks[0].Peer }

// later is the model after 100 seconds in which everybody sent 800 bit/s in 300 packets, and the shaper of "a" dropped 100 more.
func later() *synth.Router {
	r := model()
	r.Uptime, r.Unix = r.Uptime+100, r.Unix+100
	for _, ifc := range r.Interfaces {
		ifc.Counters = parse.Counters{InPackets: 300, InBytes: 10_000}
	}
	shaperOf(r, "a").Drops.FromLower = 100
	return r
}

func read(tb testing.TB, r *synth.Router, hostname string) *router.Snapshot {
	files, recording := r.Files(), new(capture.Recording)
	files["meta.json"] = bytes.Replace(files["meta.json"], []byte("{"), fmt.Appendf(nil, `{"hostname": %q,`, hostname), 1)
	if err := recording.AddBytes("capture", synth.Tar(files)); err != nil {
		tb.Fatal(err)
	}
	snap, err := router.FromSource(recording).Read(tb.Context(), router.MeterNeed(router.Selection{}))
	if err != nil {
		tb.Fatal(err)
	}
	return snap
}

// inward writes the rate and the loss of what comes in, as far as they are known.
func inward(row *router.Metered) string {
	text := "-"
	if row.Usage.In.Measured {
		text = fmt.Sprint(row.Usage.In.Now.Rate)
	}
	if loss, known := row.Usage.In.Loss(); known {
		text += fmt.Sprintf("/%d%%", loss)
	}
	return text
}

func TestSinceGivesNoWrongRate(t *testing.T) {
	for name, c := range map[string]struct {
		change func(before, after *synth.Router)
		want   string
	}{
		"nothing changed":  {func(_, _ *synth.Router) {}, "800/25% 800/0% 800 800 800"},
		"made again":       {func(_, r *synth.Router) { r.Named("a").Epoch = 5050 }, "- 800/0% 800 800 800"},
		"counters cleared": {func(r, _ *synth.Router) { r.Named("c").Counters.InBytes = 20_000 }, "800/25% 800/0% - 800 800"},
		"handed on":        {func(_, r *synth.Router) { r.Named("c").Description = "another" }, "800/25% 800/0% - 800 800"},
		"moved": {func(_, r *synth.Router) {
			r.Nodes[0].Filter(201, r.Named("d").Node, "ether")
		}, "800/25% 800/0% 800 800 -"},
		"dialled again": {func(_, r *synth.Router) {
			r.Named("ng0").Addresses[0].Peer = netip.MustParseAddr("100.70.0.2")
		}, "800/25% 800/0% 800 - 800"},
		"an old interface gained an address": {func(_, r *synth.Router) {
			r.AddAddress(r.Named("c"), netip.MustParsePrefix("192.0.2.1/30"))
		}, "800/25% 800/0% 800 800 800"},
		"made twice within the second of the reading": {func(before, after *synth.Router) {
			before.Named("c").Epoch, after.Named("c").Epoch = 5000, 5000
			after.AddAddress(after.Named("c"), netip.MustParsePrefix("192.0.2.1/30"))
		}, "800/25% 800/0% - 800 800"},
		"another shaper": {func(_, r *synth.Router) { shaperOf(r, "a").ID = 999 }, "800 800/0% 800 800 800"},
	} {
		before, after := model(), later()
		c.change(before, after)
		rows, outcome, err := top.Since(read(t, before, "east"), read(t, after, "east"))
		var got []string
		for i := range rows {
			got = append(got, inward(&rows[i]))
		}
		if err != nil || strings.Join(got, " ") != c.want || (len(outcome.Warnings) > 0) != strings.Contains(c.want, "-") {
			t.Errorf("%s: %v, want %s; %v, %v", name, got, c.want, outcome.Warnings, err)
		}
	}
}

func TestSinceRefusesTwoRouters(t *testing.T) {
	if _, _, err := top.Since(read(t, model(), "east"), read(t, later(), "west")); err == nil || !strings.Contains(err.Error(), `router "east"`) {
		t.Error(err)
	}
}

func TestSums(t *testing.T) {
	after := later()
	after.Named("ng0").Epoch = 5050
	subscribers, _, err := top.Since(read(t, model(), ""), read(t, after, ""))
	if err != nil {
		t.Fatal(err)
	}
	for by, want := range map[top.Grouping]string{
		top.ByTag:   "ix0:100 2-0 1600/14% of 2000, ix0:200 1-0 800 of 0, ix0:300 1-1 - of 0, :0 1-0 800 of 0",
		top.ByTrunk: "ix0:0 4-1 2400/10% of 0, :0 1-0 800 of 0",
	} {
		var got []string
		for _, row := range by.Rows(subscribers) {
			g := row.Group
			got = append(got, fmt.Sprintf("%s:%d %d-%d %s of %d", g.Trunk, g.Tag, g.Subscribers, g.Unmeasured, inward(row.Metered), row.Usage.In.Limit))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("by %v: %q, want %s", by, got, want)
		}
	}
}

func TestSinceRefusesAReboot(t *testing.T) {
	for want, change := range map[string]func(*synth.Router){
		"the router started again":          func(r *synth.Router) { r.Uptime = 50 },
		"the router may have started again": func(r *synth.Router) { r.Unix += 86400 },
	} {
		after := later()
		change(after)
		if _, _, err := top.Since(read(t, model(), ""), read(t, after, "")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

// forgetDrops makes a shaper's counter of drops out look cleared in any later reading.
func forgetDrops(before *synth.Router, name string) { shaperOf(before, name).Drops.FromUpper = 1 }

func TestABlockedLineHasNoRateOutWithoutItsDrops(t *testing.T) {
	before, after := model(), later()
	for _, r := range []*synth.Router{before, after} {
		const actions, drop = 32, 2
		copy(shaperOf(r, "a").Setting[actions:], []byte{drop, drop, drop})
	}
	forgetDrops(before, "a")
	after.Named("a").Counters.OutBytes = 10_000
	rows, outcome, err := top.Since(read(t, before, ""), read(t, after, ""))
	if err != nil {
		t.Fatal(err)
	}
	if u := rows[0].Usage; u.Out.Measured || u.In.Now.Rate != 800 || len(outcome.Warnings) != 1 {
		t.Errorf("%+v; %q", u, outcome.Warnings)
	}
}

func TestALineAboveItsLimitRanksByIt(t *testing.T) {
	before, after := model(), later()
	forgetDrops(before, "b")
	after.Named("b").Counters.OutBytes = 1e6
	after.Named("c").Counters.OutBytes = 5000
	rows, _, err := top.Since(read(t, before, ""), read(t, after, ""))
	if err != nil {
		t.Fatal(err)
	}
	if tag := top.ByTag.Rows(rows)[0]; tag.Usage.In.Now.Rate != 1600 || tag.Usage.Out.Now.Rate != 0 || tag.Group.Unmeasured != 1 {
		t.Errorf("the tag has %+v", tag.Usage)
	}
	for _, key := range []string{"-rate", "-rate_out"} {
		sheet, out := view.Top(top.BySubscriber), new(strings.Builder)
	ranked := top.BySubscriber.Rows(rows)
		err := errors.Join(sheet.Sort(ranked, []string{key}), sheet.Write(out, render.Options{Format: render.CSV, Columns: []string{"interface", "rate"}}, ranked[:2]))
		if want := "interface,rate\nb,\nc,1200\n"; err != nil || out.String() != want {
			t.Errorf("by %s: %q, want %q; %v", key, out, want, err)
		}
	}
}
