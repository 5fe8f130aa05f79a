package view

import (
	"encoding/binary"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/query/show"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

func TestARateIsNeverRounded(t *testing.T) {
	for bits, want := range map[uint64]string{
		999: "999 bit/s", 1000: "1 kbit/s", 1544000: "1.544 Mbit/s", 1544001: "1544.001 kbit/s", 2500e6: "2.5 Gbit/s",
	} {
		if got := exactRate(bits); got != want {
			t.Errorf("%d is %q, want %q", bits, got, want)
		}
	}
}

func TestCards(t *testing.T) {
	for want, change := range map[string]func(*synth.Router){
		"acct-0: active; heard 10 min ago; not probed\n":           func(*synth.Router) {},
		"  circuit    ix0:101.2\n":                                 func(*synth.Router) {},
		"  routes     20.0.0.0/29\n":                               func(*synth.Router) {},
		" and 5 more; -o json lists all\n":                         func(*synth.Router) {},
		"10.0.0.2  02:5b:00:00:00:00  reachable, expires in 600 s": func(*synth.Router) {},
		"acct-0: trunk down; ix0 is down":                          func(r *synth.Router) { r.Named("ix0").LinkState = parse.LinkDown },
		"down; interface ngeth0 is switched off\n":                 func(r *synth.Router) { r.Named("ngeth0").Flags = 0 },
		"down; interface ngeth0 has no carrier\n":                  func(r *synth.Router) { r.Named("ngeth0").LinkState = parse.LinkDown },
		"acct-0: receiving but no entry":                           func(r *synth.Router) { r.Neighbors = r.Neighbors[:1] },
		"forged: active;":                                          func(r *synth.Router) { r.Named("ngeth0").Description = "\x1b[2J\r\nforged" },
	} {
		r := synth.ISP(1, mostLines+5)
		change(r)
		q, err := show.Prepare([]string{"ngeth0"})
		if err != nil {
			t.Fatal(err)
		}
		rows, _, err := q.Answer([]*router.Snapshot{snapshot.Of(t, "r", r, q.Need())})
		if err != nil {
			t.Fatal(err)
		}
		var out strings.Builder
		if err := Cards(rows, nil, false).Print(&out, render.Options{Format: render.Table}); err != nil || !strings.Contains(out.String(), want) {
			t.Errorf("the card lacks %q: %v\n%s", want, err, &out)
		}
		if strings.ContainsAny(out.String(), "\x1b\r") || strings.Contains(out.String(), "\nforged") {
			t.Errorf("a control character reaches the terminal: %q", &out)
		}
	}
}

func TestASessionsAgeIsClaimedOnlyIfKnown(t *testing.T) {
	const day, now = 86400, 1_700_000_000
	for changed, want := range map[uint64]string{
		now - 3*day + 60: "up for 3 days, since 2023-11-11T22:13:20Z",
		now - 120:        "interface made 3 days ago, last changed 2 min ago",
		now - 4*day:      "interface made 3 days ago",
		now + day:        "interface made 3 days ago",
		0:                "interface made 3 days ago",
	} {
		var undecoded synth.Undecoded
		binary.LittleEndian.PutUint64(undecoded.LastChange[:], changed)
		r := synth.NewRouter(synth.AMD64)
		r.Unix, r.Uptime = now, 5*day
		files := r.Files()
		files["iflist.bin"] = r.Layout.AppendInterface(nil, parse.Interface{Name: []byte("ng0"), Index: 1, Type: parse.IfVirtual, Epoch: 2 * day}, parse.Counters{}, undecoded)
		recording := new(capture.Recording)
		if err := recording.AddBytes("capture", synth.Tar(files)); err != nil {
			t.Fatal(err)
		}
		snap, err := router.FromSource(recording).Read(t.Context(), router.Need{Subscribers: true})
		if err != nil {
			t.Fatal(err)
		}
		session := router.Subscriber{Snapshot: snap}
		session.Interface = snap.Interfaces.ByName("ng0")
		if got := sessionOf(&session); got != want {
			t.Errorf("changed at %d: %q, want %q", changed, got, want)
		}
	}
}
