package history_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/query/history"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/watchlog"
)

// frozen returns the two files of a log in format 1, the older first. They must never be changed.
func frozen(t *testing.T) (logs []string) {
	for _, name := range []string{"bras1.log.0", "bras1.log"} {
		text, err := os.ReadFile(filepath.Join(recorded.Root(), "testdata", "logs", name))
		if err != nil {
			t.Fatal(err)
		}
		logs = append(logs, string(text))
	}
	return logs
}

// ask returns each stay and each message on a line, without the day and the hour. The time is minutes and seconds.
func ask(key, at string, logs ...string) string {
	const hour = "2026-03-10T14:"
	if at != "" {
		at = hour + at + "Z"
	}
	q, err := history.Prepare(history.Request{Key: key, At: at})
	for i, log := range logs {
		if err == nil {
			err = q.AddLog(fmt.Sprint("file", i), strings.NewReader(log))
		}
	}
	if err != nil {
		return "error: " + err.Error()
	}
	stays, outcome := q.Answer()
	var lines []string
	for _, s := range stays {
		lines = append(lines, strings.TrimSpace(s.String()+" "+s.Note()))
	}
	return strings.ReplaceAll(strings.Join(append(lines, outcome.Warnings...), "\n"), hour, "")
}

const (
	ann  = `00:00.000Z to 01:10.100Z 100.70.0.1 "ann 02:5b:00:00:00:01" on ng0 circuit ix0:400 of bras1`
	bob  = `01:40.500Z to 02:30.000Z 100.70.0.1 "bob 02:5b:00:00:00:04" on ng0 circuit ix0:401.7 of bras1`
	bob2 = `02:34.000Z to 03:34.000Z 100.70.0.1 "bob 02:5b:00:00:00:04" on ng0 circuit ix0:401.7 of bras1`
	cy   = `10:00.000Z to 11:00.000Z 100.70.0.1 "cy 02:5b:00:00:00:05" on ng2 circuit ix0:400 of bras1`
	late = " the name and circuit are unconfirmed in the last minute"
	flat = `00:00.000Z to 01:19.900Z 100.64.0.2 02:5b:00:00:00:02 "Flat \"12\"\n\xff" on bridge0 circuit ix0:100.12 of bras1`
)

func TestFormat1IsReadInAnyOrder(t *testing.T) {
	logs := frozen(t)
	for key, want := range map[string][]string{
		"100.70.0.1": {ann, bob, bob2 + late, cy + late}, "100.70.0.0/22": {ann, bob, bob2 + late, cy + late}, "BOB": {bob, bob2 + late}, "ix0:400": {ann, cy + late},
		"401.7": {bob, bob2 + late}, "025b.0000.0002": {flat}, "02-5B-00-00-00-01": {ann}, "ng2": {cy + late},
		"dee": {`00:00.000Z to 02:30.000Z "dee" on ng1 tunnel 192.0.2.9 of bras1`},
		"an":  {"an is in none of these logs and captures"},
	} {
		for _, order := range [][]string{logs, {logs[1], logs[0], logs[1]}, {logs[1] + logs[0]}} {
			if got := ask(key, "", order...); got != strings.Join(want, "\n") {
				t.Errorf("%s:\n%s", key, got)
			}
		}
	}
}

func TestFormat1IsWrittenAsItIsFrozen(t *testing.T) {
	var sieve watchlog.LineFilter
	sieve.PassText("")
	for _, log := range frozen(t) {
		var again rewriter
		if _, err := watchlog.Scan(strings.NewReader(log), &sieve, &again); err != nil || again.String() != log {
			t.Errorf("%v:\n%s", err, &again)
		}
	}
}

type rewriter struct{ bytes.Buffer }

func (w *rewriter) Damage(_ int, cause error) { w.WriteString(cause.Error()) }

func (w *rewriter) Record(_ int, r *watchlog.Record) error {
	_, err := w.Write(r.AppendTo(nil))
	return err
}

func TestAnAnswerAboutOneTime(t *testing.T) {
	logs := frozen(t)
	older := logs[0]
	withoutBeats := strings.Replace(strings.Replace(older, "14:01:00.000Z", "14:00:00.000Z", 1), `14:02:00.000Z","event":"stop`, `14:09:00.000Z","event":"stop`, 1)
	for _, c := range []struct {
		name, key, at string
		logs, want    []string
	}{
		{"in a stay", "100.70.0.1", "00:30", logs, []string{ann}},
		{"at a rotation", "100.70.0.1", "02:00", logs, []string{bob}},
		{"between two", "100.70.0.1", "01:20", logs, []string{"unknown", "before: " + ann, "after: " + bob}},
		{"during a change", "100.70.0.1", "01:10.2", logs, []string{"unknown", "before: " + ann, "after: " + bob}},
		{"in an overflow", "100.70.0.1", "02:32", logs, []string{"unknown", "before: " + bob, "after: " + bob2}},
		{"after a crash", "100.70.0.1", "05:00", logs, []string{"unknown", "before: " + bob2, "after: " + cy}},
		{"while it flaps", "100.64.0.2", "01:35", logs, []string{"unknown", "before: "}},
		{"after it flapped", "100.64.0.2", "01:39", logs, []string{"unknown", "before: "}},
		{"a MAC that flapping may hide", "02:5b:00:00:00:99", "01:35", logs, []string{"unknown"}},
		{"another router is blind", "192.0.2.1", "01:00", []string{older, strings.ReplaceAll(logs[1], "bras1", "bras2")}, []string{"unknown"}},
		{"a cut table", "100.64.0.2", "00:00", []string{older[:300]}, []string{"file0: line 3: the line is cut", "unknown"}},
		{"a damaged end of a stay", "100.70.0.1", "01:20", []string{strings.Replace(older, `"gone","ip":"100.70.0.1"`, strings.Repeat("\x00", 512), 1)},
			[]string{"file0: line 7: the line is damaged", "unknown", "before: 00:00.000Z to 01:00.000Z", "after: "}},
		{"a cut line joined to a start", "dee", "05:00", []string{older[:len(older)-20] + logs[1]}, []string{"file0: line 14: the line is damaged", "unknown", "before: "}},
		{"beats are missing", "dee", "05:00", []string{withoutBeats}, []string{"file0: line 14: the beats", "unknown", "before: "}},
		{"a later format", "dee", "", []string{strings.Replace(older, `"format":1`, `"format":3`, 1)}, []string{"error: file0: line 1: the log has format 3"}},
		{"saved on Windows", "100.70.0.1", "00:30", []string{"\ufeff" + strings.ReplaceAll(older, "\n", "\r\n")}, []string{ann}},
		{"with newsyslog's note", "100.70.0.1", "00:30", []string{"Mar 10 14:00:00 bras1 newsyslog[77]: logfile turned over\n" + older}, []string{ann}},
		{"a log without circuits", "ix1:5", "01:00", []string{strings.Replace(older, `"format":1`, `"format":1,"no_circuits":true`, 1)}, []string{"unknown"}},
		{"the clock was set back", "dee", "02:20", []string{strings.Replace(logs[1], `02:34.000Z","event":"resumed`, `02:10.000Z","event":"resumed`, 1)},
			[]string{"02:00.000Z to 02:30.000Z", "file0: line 7: the clock was set back"}},
		{"the router's own address", "100.70.0.1", "00:30", []string{strings.ReplaceAll(older, `"peer"`, `"local"`)},
			[]string{"00:00.000Z to 01:10.100Z 100.70.0.1 on ng0 of bras1 the router's own address"}},
		{"times that an editor changed", "dee", "", []string{strings.ReplaceAll(older, "2026-03-", "2026/03/")}, []string{"error: file0: line 1: "}},
		{"damage may hide the key", "eve", "", []string{older[:300]}, []string{"file0: line 3: the line is cut", "unknown"}},
		{"a port", "100.70.0.1:443", "", logs, []string{`error: "100.70.0.1:443" is not an IP address`}},
	} {
		if got := ask(c.key, c.at, c.logs...); !slices.EqualFunc(strings.Split(got, "\n"), c.want, strings.HasPrefix) {
			t.Errorf("%s:\n%s", c.name, got)
		}
	}
}

func TestTheOutputOfTheFirstReleaseProvesOnlySightings(t *testing.T) {
	const line = `{"time":"2026-03-10T14:00:00.000Z","event":"new","ip":"100.64.0.2","mac":"02:5b:00:00:00:02","old_mac":null,"state":"reachable",` +
		`"flags":[],"interface":"vlan7","old_interface":null,"ifindex":5,"link":"up","node":null,"node_id":null,"node_type":null,` +
		`"trunk":"vlan7","tags":[],"note":null,"count":null,"last":null,"source":"event"}` + "\n"
	want := []string{"00:00.000Z 100.64.0.2 02:5b:00:00:00:02 on vlan7 of file0 noticed then", "file0 has no start mark"}
	if got := ask("100.64.0.2", "", line); !slices.EqualFunc(strings.Split(got, "\n"), want, strings.HasPrefix) {
		t.Error(got)
	}
	if got := ask("100.64.0.2", "00:01", line); !strings.Contains(got, "unknown") {
		t.Error(got)
	}
}

func TestTooManyStaysAreRefusedUnlessATimeIsGiven(t *testing.T) {
	now := time.Date(2026, 3, 10, 14, 0, 0, 0, time.UTC)
	log := (&watchlog.Record{Time: now, Kind: watchlog.Start, Format: 1}).AppendTo(nil)
	for range history.MostStays * 6 / 5 {
		for _, kind := range []watchlog.Kind{watchlog.New, watchlog.Gone} {
			now = now.Add(time.Second)
			log = (&watchlog.Record{Time: now, Since: now, Kind: kind, Holder: watchlog.Holder{IP: netip.MustParseAddr("10.0.0.1")}}).AppendTo(log)
		}
		log = (&watchlog.Record{Time: now, Kind: watchlog.Beat}).AppendTo(log)
	}
	if q, _ := history.Prepare(history.Request{Key: "10.0.0.1"}); !errors.Is(q.AddLog("log", bytes.NewReader(log)), history.ErrTooManyStays) {
		t.Error("the limit is not kept")
	}
	if got := ask("10.0.0.1", "00:01.5", string(log)); got != "00:01.000Z to 00:02.000Z 10.0.0.1 of file0" {
		t.Error(got)
	}
}

func TestATimeNeedsItsZone(t *testing.T) {
	want := time.Date(2026, 3, 10, 14, 5, 0, 0, time.UTC)
	for _, text := range []string{
		"2026-03-10T14:05:00Z", "2026-03-10t14:05z", "2026-03-10 15:05:00+01:00", "2026-03-10 09:05 -0500", "2026-03-10 14:05:00.000 UTC",
		"Tue, 10 Mar 2026 14:05:00 GMT", "10/Mar/2026:19:35:00 +0530",
	} {
		if got, err := history.ParseTime(text); err != nil || !got.Equal(want) {
			t.Errorf("%s is %v: %v", text, got, err)
		}
	}
	for _, text := range []string{"2026-03-10T14:05:00", "2026-03-10 14:05", "2026-03-10", "2026-03-10 14:05:00 CST", "2026-03-10 14:05 GMT+1", "03/10/2026 14:05Z"} {
		if _, err := history.ParseTime(text); err == nil || !strings.Contains(err.Error(), "2026-03-10T14:05:00Z") {
			t.Errorf("%s: %v", text, err)
		}
	}
}
