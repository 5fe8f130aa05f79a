package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func TestEverybodyHasTheRowThatAKeyFinds(t *testing.T) {
	for _, name := range []string{"isp", "bras", "edge"} {
		from := recorded.Path(name)
		all := run("show", "-o", "json", "--from", from).rows(t)
		if len(all) == 0 {
			t.Errorf("%s has nobody", name)
		}
		for _, want := range all {
			found := run("show", want.text("interface"), "-o", "json", "--from", from).rows(t)
			if !slices.ContainsFunc(found, func(got row) bool { return fmt.Sprint(got) == fmt.Sprint(want) }) {
				t.Errorf("%s: the table has %v, and the key finds %v", name, want, found)
			}
		}
	}
}

func TestStatusFilters(t *testing.T) {
	r := without(synth.QinQ(20, 1), 5, 8)
	for command, want := range map[string]struct{ status, rows int }{
		"show":                               {0, 20},
		"show --status active":               {0, 17},
		"show --status No-Entry,never-heard": {0, 3},
		"show --status no-entry,never-heard ngeth5":          {0, 1},
		"show --status active ngeth5":                        {1, 0},
		"show --status down":                                 {1, 0},
		"show --status down --summary":                       {1, 0},
		"show --summary 10.0.0.2 10.0.1.2 10.0.1.1":          {0, 1},
		"show --status active --status down --sort -circuit": {0, 17},
	} {
		got := on(r, strings.Fields(command+" -o json")...)
		if got.status != want.status || len(got.rows(t)) != want.rows {
			t.Errorf("%s: status %d, %d rows, %s", command, got.status, len(got.rows(t)), got.stderr)
		}
	}
	for _, word := range []string{"online", "", "active,"} {
		if got := on(r, "show", "--status", word); got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, "is no status") {
			t.Errorf("%q: %+v", word, got)
		}
	}
}

func TestSummaryHasTheCountsOfTheMetrics(t *testing.T) {
	drills, err := filepath.Glob(recorded.Path("..", "drill", "*.tgz"))
	must(t, err)
	for _, from := range append(drills, recorded.Path("isp"), recorded.Path("bras"), recorded.Path("isp-down")) {
		counts := map[string]int{}
		for line := range strings.Lines(run("metrics", "--from", from).stdout) {
			labels, isCount := strings.CutPrefix(line, "ngarp_subscribers_by_status{")
			if !isCount {
				continue
			}
			labels, value, _ := strings.Cut(labels, "} ")
			of, count := row{}, 0
			for label := range strings.SplitSeq(labels, ",") {
				name, text, _ := strings.Cut(label, "=")
				of[name] = strings.Trim(text, `"`)
			}
			_, err := fmt.Sscan(value, &count)
			must(t, err)
			counts[placeAndStatus(of, of.text("status"))] += count
		}
		compared := 0
		for _, group := range run("show", "--summary", "-o", "json", "--from", from).rows(t) {
			for status, got := range group {
				if want, has := counts[placeAndStatus(group, status)]; has {
					compared++
					if got != float64(want) {
						t.Errorf("%s: %v should have %d %s", from, group, want, status)
					}
					delete(counts, placeAndStatus(group, status))
				}
			}
		}
		for key, count := range counts {
			if count > 0 || compared == 0 {
				t.Errorf("%s: no row has %s", from, key)
			}
		}
	}
}

func placeAndStatus(r row, status string) string {
	if r.text("trunk") == "" {
		return r.text("transport") + " " + status
	}
	return r.text("trunk") + ":" + r.words("tag") + " " + status
}

func TestEverybodyIsProbedOnlyOnRequest(t *testing.T) {
	for command, want := range map[string]struct{ probed, measured bool }{
		"show": {}, "show --probe": {true, true}, "show --columns answered,rate_in": {false, true}, "show --probe --columns answered": {true, false},
	} {
		fake := answering(t, synth.QinQ(40, 1))
		rows := runOn(fake, nil, strings.Fields(command+" -o json")...).rows(t)
		if len(rows) != 40 || (rows[39]["answered"] != nil) != want.probed || (fake.Count("write frame") > 0) != want.probed || (rows[39]["rate_in"] != nil) != want.measured {
			t.Errorf("%s: %d frames, %v", command, fake.Count("write frame"), rows[len(rows)-1])
		}
	}
}

// fleet returns a folder with a healthy router, and one with a silent tag if it is to be critical.
func fleet(t *testing.T, critical bool) string {
	folder, south := t.TempDir(), synth.QinQ(10, 1)
	if critical {
		south = without(south, 0, 10)
	}
	for name, r := range map[string]*synth.Router{"north": synth.QinQ(3, 1), "south": south} {
		dumps := filepath.Join(t.TempDir(), name)
		must(t, os.Mkdir(dumps, 0o700))
		must(t, synth.WriteFolder(dumps, r.Files()))
		if got := run("capture", filepath.Join(folder, name+".tgz"), "--from", dumps); got.status != 0 {
			t.Fatal(got.stderr)
		}
	}
	return folder
}

func TestARouterThatCannotBeReadIsNamed(t *testing.T) {
	whole := fleet(t, false)
	capture, err := os.ReadFile(filepath.Join(whole, "south.tgz"))
	must(t, err)
	for how, data := range map[string][]byte{
		"empty": nil, "cut at once": capture[:20], "cut": capture[:len(capture)/2],
		"ssh": []byte("ssh: connect to host south port 22: Connection timed out\n"),
	} {
		folder := fleet(t, false)
		north, south := filepath.Join(folder, "north.tgz"), filepath.Join(folder, "south.tgz")
		must(t, os.WriteFile(south, data, 0o600))
		for _, from := range [][]string{{"--from", folder}, {"--from", south, "--from", north}} {
			for command, rows := range map[string]int{"show": 3, "show --summary": 1, "show ngeth1": 1, "nodes ngeth*": 3, "show ngeth9": 0, "nodes ngeth9": 0, "show --status down": 0} {
				got := run(slices.Concat(strings.Fields(command+" -o json"), from)...)
				answered := slices.DeleteFunc(got.rows(t), func(r row) bool { return !strings.HasPrefix(r.text("router"), "north") })
				if got.status != 2 || len(answered) != rows || !strings.Contains(got.stderr, south) {
					t.Errorf("%s, %s: %+v", how, command, got)
				}
			}
			got := run(append([]string{"check"}, from...)...)
			if want := "NGARP UNKNOWN - " + south + " could not be checked; no findings on 1 router | 'north"; got.status != 3 ||
				!strings.HasPrefix(got.stdout, want) || strings.Count(got.stdout, "\n") != 1 || !strings.Contains(got.stderr, south) {
				t.Errorf("%s, check: %+v", how, got)
			}
		}
		for _, command := range [][]string{{"diff", "--by", "subscriber", whole, folder}, {"diff", "--by", "subscriber", folder, whole}, {"list", "10.0.9.2", "--from", folder}} {
			if got := run(command...); got.status != 2 || command[0] == "diff" && got.stdout != "" || !strings.Contains(got.stderr, south) || strings.Contains(got.stderr, "no entry") {
				t.Errorf("%s, %v: %+v", how, command, got)
			}
		}
	}
}

func TestCheckNamesEachRouter(t *testing.T) {
	if got := run("check", "--ignore", "ngeth9", "--from", fleet(t, false)); got.status != 0 || strings.Contains(got.stderr, "ignored") ||
		!strings.HasPrefix(got.stdout, "NGARP OK - no findings on 2 routers | ") {
		t.Errorf("%+v", got)
	}
	folder := fleet(t, true)
	west := filepath.Join(folder, "west.tgz")
	must(t, os.WriteFile(west, nil, 0o600))
	got := run("check", "--from", folder)
	for _, want := range []string{
		"NGARP CRITICAL - " + west + " could not be checked; south.tgz: 1 silent-tag", "'south.tgz::critical'=1 ", "'north.tgz::critical'=0 ", "\ncritical silent-tag: south.tgz: all 10 ",
	} {
		if got.status != 2 || !strings.Contains(got.stdout, want) {
			t.Errorf("want %s, got %+v", want, got)
		}
	}
	if rows := run("check", "-o", "json", "--from", folder).rows(t); rows[0]["router"] != "south.tgz" {
		t.Errorf("%v", rows[0])
	}
}

func TestAStatusThatTakesAProbeIsNotKnownWithoutOne(t *testing.T) {
	for status, want := range map[string]int{"no-answer": 2, "wrong-mac": 2, "blocked": 1} {
		if got := run("show", "--status", status, "--from", recorded.Path("isp")); got.status != want {
			t.Errorf("%s: %+v", status, got)
		}
	}
}
