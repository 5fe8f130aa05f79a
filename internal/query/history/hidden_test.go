package history_test

import (
	"strings"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/query/history"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/ngbridge"
)

func TestAHolderWhoIsNotKnownMayHaveAnyKeyOfThatKind(t *testing.T) {
	const log = `{"time":"@00:00.000Z","event":"start","format":2,"router":"r"}
{"time":"@00:11.000Z","event":"COMES",HOLDER,"since":"@00:10.000Z"}
{"time":"@00:21.000Z","event":"GOES",HOLDER,"since":"@00:20.000Z"}
{"time":"@00:41.000Z","event":"COMES",HOLDER,"since":"@00:40.000Z"}
{"time":"@01:00.000Z","event":"stop","confirmed":"@01:00.000Z"}
`
	const host, route, mac = `"ip":"10.0.0.2","mac":"02:00:00:00:00:01",`, `"prefix":"10.0.0.0/29",`, "02:00:00:00:00:09"
	for holder, inDoubt := range map[string]string{
		host + `"interface":"a"`:  "ix0:7.8 7.8",
		route + `"interface":"a"`: "ix0:7.8 7.8",
		host + `"trunk":"ix1","tags":[8],"note":"unconfirmed: by name"`: "ix0:7.8 7.8",
		host + `"note":"name not known: bridge0"`:                       "ix0:7.8 7.8 ann",
		`"ip":"10.0.0.2","note":"` + watchlog.NotAskedNote + `"`:        "ix0:7.8 7.8 ann " + mac,
		host + `"trunk":"ix1","tags":[8]`:                               "",
		host + `"note":"no circuit: no filter"`:                         "",
		host + `"state":"local"`:                                        "",
		`"ip":"10.0.0.2","transport":"l2tp"`:                            "",
		route + `"elsewhere":true`:                                      "",
	} {
		comes, goes := "new", "gone"
		if strings.HasPrefix(holder, route) {
			comes, goes = "routed", "unrouted"
		}
		text := strings.NewReplacer("@", "2026-03-10T14:", "HOLDER", holder, "COMES", comes, "GOES", goes).Replace(log)
		for _, key := range []string{"ix0:7.8", "7.8", "ann", mac, "10.9.9.9"} {
			for at, isHeld := range map[string]bool{"00:05": false, "00:15": true, "00:30": false, "00:50": true, "": true} {
				got := ask(key, at, text)
				if strings.HasPrefix(got, "unknown") != (isHeld && strings.Contains(inDoubt, key)) {
					t.Errorf("%s at %q with %s: %s", key, at, holder, got)
				}
			}
		}
	}
}

func TestACaptureWithOneUnknownCircuitRulesOutNone(t *testing.T) {
	for certainty, want := range map[ngbridge.Certainty]string{ngbridge.Confirmed: "nobody", ngbridge.Unknown: "unknown"} {
		request := history.Request{Key: "ix0:7.8"}
		q, _ := history.Prepare(request)
		snap := snapshot.Of(t, "r", synth.QinQ(2, 1), q.Need())
		for i := range snap.Entries {
			if row := &snap.Entries[i]; string(row.InterfaceName()) == "ngeth1" {
				row.Port = &ngbridge.Port{Certainty: certainty}
			}
		}
		request.At = time.Unix(snap.Clock.Unix, 0).UTC().Format(time.RFC3339)
		q, _ = history.Prepare(request)
		err := q.AddSnapshot(snap)
		if _, outcome := q.Answer(); err != nil || !strings.HasPrefix(strings.Join(outcome.Warnings, ""), want) {
			t.Errorf("want %s: %v, %v", want, outcome.Warnings, err)
		}
	}
}

func TestARotationDoesNotListTheHolderBeforeAMoveAgain(t *testing.T) {
	const logs = `{"time":"@00:00.000Z","event":"start","format":2,"router":"r"}
{"time":"@00:00.000Z","event":"routed",ANN}
{"time":"@00:10.100Z","event":"stop","confirmed":"@00:10.000Z","reason":"SIGHUP"}
{"time":"@00:10.100Z","event":"start","format":2,"router":"r","reason":"SIGHUP"}
{"time":"@00:10.100Z","event":"routed",ANN}
{"time":"@00:10.300Z","event":"unrouted",ANN,"since":"@00:10.000Z"}
{"time":"@00:10.300Z","event":"routed",BOB,"since":"@00:10.000Z"}
{"time":"@00:20.000Z","event":"stop","confirmed":"@00:20.000Z"}
`
	text := strings.NewReplacer("@", "2026-03-10T14:",
		"ANN", `"prefix":"10.0.0.0/29","ifindex":1,"description":"ann"`, "BOB", `"prefix":"10.0.0.0/29","ifindex":2,"description":"bob"`).Replace(logs)
	const want = `00:00.000Z to 00:10.000Z 10.0.0.1 route 10.0.0.0/29 "ann" of r by a route
00:10.300Z to 00:20.000Z 10.0.0.1 route 10.0.0.0/29 "bob" of r by a route`
	if got := ask("10.0.0.1", "", text); got != want {
		t.Error(got)
	}
}
