package apply_test

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/command/apply"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

func fileOf(t *testing.T, text string) *subfile.File {
	t.Helper()
	file, err := subfile.Read("file", []byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// dryRun fails if the run changes anything, or leaves a socket open.
func dryRun(t *testing.T, m *scripted.Machine, text, journal string) query.Outcome {
	t.Helper()
	m = m.Clone()
	k := kernel.New(m)
	report, err := apply.DryRun(t.Context(), k, fileOf(t, text), apply.Options{Journal: journal})
	k.Close()
	if err != nil || len(m.Writes) > 0 || slices.Contains(m.Calls, "change") || m.Open != 0 {
		t.Fatalf("%v, with %d open sockets, after the calls %v", err, m.Open, m.Calls)
	}
	return report.Outcome
}

func realRun(t *testing.T, m *scripted.Machine, text, journal string) error {
	t.Helper()
	k := kernel.New(m)
	defer k.Close()
	_, err := apply.Run(t.Context(), k, fileOf(t, text), apply.Options{Journal: journal})
	return err
}

// runKilledAfter lets every call fail once some changes are made.
func runKilledAfter(t *testing.T, changes int, m *scripted.Machine, text, journal string) error {
	t.Helper()
	m.Before = func(string) error {
		if len(m.Writes) >= changes {
			return kernel.ENOBUFS
		}
		return nil
	}
	defer func() { m.Before = nil }()
	return realRun(t, m, text, journal)
}

func TestADryRunRefusesWhatARunRefuses(t *testing.T) {
	t.Parallel()
	journal := filepath.Join(t.TempDir(), "journal")
	m, built := build(t, []row{
		blank.with(row{"circuit": "ix0:7", "kind": "vlan", "gateway": "10.0.1.1/24"}, columns...),
		blank.with(row{"circuit": "ix0:100.1", "gateway": "10.0.2.1/24"}, columns...),
	})
	synth.Connect(m.Named("ix1").Node, "lower", m.AddNode("", "tee"), "left")
	b := builder{Machine: m, t: t}
	table, err := kernel.New(m).Table(0)
	b.must(err)
	// With the default route, it is no subscriber that apply could build again.
	b.must(table.AddRoute(netip.MustParsePrefix("0.0.0.0/0"), netip.MustParseAddr("10.0.2.2"), built["ix0:100.1"].Index))
	table.Close()
	m.Edited()
	for cells, want := range map[string]string{
		"ix1:100.1,":   "hook lower of ix1 leads to tee node",
		"ix0:7.10,":    "would take the frames of outer tag 7 from ix0.7",
		"ix0:100.1,5M": "could not build it again",
	} {
		setUp, billing := "circuit,limit_in,kind\n"+cells+",ngeth\n", "circuit,limit_in,state\n"+cells+",up\n"
		refusal := fmt.Sprint(realRun(t, m.Clone(), setUp, journal))
		if got := dryRun(t, m, setUp, journal); !strings.Contains(refusal, want) || fmt.Sprint(errors.Join(got.Faults...)) != refusal || got.Status != query.StatusError {
			t.Errorf("want %q; a run gave %q, and a dry run %+v", want, refusal, got)
		}
		if got := dryRun(t, m, billing, journal); got.Status != query.StatusNegative || len(got.Warnings) != 1 || !strings.HasSuffix(got.Warnings[0], refusal) {
			t.Errorf("want a warning of %q; a list from billing gave %+v", want, got)
		}
	}
}

func TestADryRunTellsOfAKilledRunAndRefusesNothingThatItLeft(t *testing.T) {
	t.Parallel()
	ann := blank.with(row{"circuit": "ix0:100.1", "description": "ann", "gateway": "10.0.2.1/32", "ip": "10.0.2.2"}, columns...)
	for name, example := range map[string]struct {
		router []row
		text   string
	}{
		"new":     {nil, "circuit,vlanproto,limit_in\nix0:100.1,802.1q,5M\nix0:200.1,802.1ad,\n"},
		"moved":   {[]row{ann}, "circuit,description,gateway,ip\nix0:100.2,ann,10.0.2.1/32,10.0.2.2\n"},
		"gateway": {[]row{ann}, "circuit,gateway\nix0:100.1,10.0.3.1/32\n"},
	} {
		start, _ := build(t, example.router)
		for changes, isDone := 0, false; !isDone; changes++ {
			m, journal := start.Clone(), filepath.Join(t.TempDir(), "journal")
			isDone = runKilledAfter(t, changes, m, example.text, journal) == nil
			got, finished := dryRun(t, m, example.text, journal), m.Clone()
			if err := realRun(t, finished, example.text, journal); err != nil || changes > 1000 {
				t.Fatalf("%s: the second run gave %v after:\n%s", name, err, writesOf(m))
			}
			if len(got.Faults) > 0 || got.Status == query.StatusOK && !slices.Equal(describe(m), describe(finished)) {
				t.Fatalf("%s: %+v after:\n%s", name, got, writesOf(m))
			}
		}
	}
}

func TestGoingBackToAnOlderFileAfterAKillLosesNothing(t *testing.T) {
	t.Parallel()
	t.Run("move", func(t *testing.T) { goBackAfterEachKill(t, "ix0:100.3,ann,ngeth\nix0:100.2,bob,ngeth\n") })
	t.Run("swap", func(t *testing.T) { goBackAfterEachKill(t, "ix0:100.2,ann,ngeth\nix0:100.1,bob,ngeth\n") })
}

func goBackAfterEachKill(t *testing.T, newerRows string) {
	const header, older = "circuit,description,kind\n", "circuit,description,kind\nix0:100.1,ann,ngeth\nix0:100.2,bob,ngeth\n"
	start, _ := build(t, []row{
		blank.with(row{"circuit": "ix0:100.1", "description": "ann", "gateway": "10.0.2.1/32", "ip": "10.0.2.2", "routes": "198.18.0.0/29"}, columns...),
		blank.with(row{"circuit": "ix0:100.2", "description": "bob", "gateway": "10.0.2.1/32", "ip": "10.0.2.3"}, columns...),
	})
	for changes := 1; ; changes++ {
		m, journal := start.Clone(), filepath.Join(t.TempDir(), "journal")
		if runKilledAfter(t, changes, m, header+newerRows, journal) == nil {
			break
		}
		killed, dry := describe(m), dryRun(t, m, older, journal)
		refusal := fmt.Sprint(realRun(t, m, older, journal))
		if !strings.Contains(refusal, "an earlier run began to change ix0:100.") || !slices.Equal(describe(m), killed) {
			t.Fatalf("the older file gave %s after:\n%s", refusal, writesOf(m))
		}
		if dry.Status != query.StatusError || !strings.Contains(fmt.Sprint(dry.Faults), refusal) {
			t.Fatalf("want %q; a dry run gave %+v", refusal, dry)
		}
		saved, err := os.ReadFile(journal)
		if err := errors.Join(err, realRun(t, m, string(saved), journal), realRun(t, m, older, journal)); err != nil || !slices.Equal(describe(m), describe(start)) {
			t.Fatalf("the journal and then the older file gave %v and\n%q; want\n%q", err, describe(m), describe(start))
		}
	}
}

func TestAListFromBillingIsComparedWithoutTheJournal(t *testing.T) {
	t.Parallel()
	start, _ := build(t, []row{blank.with(row{"circuit": "ix0:100.1", "gateway": "10.0.2.1/32", "ip": "10.0.2.2"}, columns...)})
	m, journal := start.Clone(), filepath.Join(t.TempDir(), "journal")
	if runKilledAfter(t, 2, m, "circuit,gateway\nix0:100.1,10.0.3.1/32\n", journal) == nil {
		t.Fatal("the run was not cut short")
	}
	if got := dryRun(t, m, "circuit,state\nix0:100.1,up\n", journal); got.Status != query.StatusOK || !strings.Contains(fmt.Sprint(got.Warnings), "cut short") {
		t.Errorf("want no difference and a warning, got %+v", got)
	}
}

// The journal lacks the rows of those who are right, so in it a description that the file has twice looks unique.
func TestApplyingTheJournalMovesNobodyWhoSharesADescription(t *testing.T) {
	t.Parallel()
	const file = "circuit,description,kind,gateway\nix0:10,ann,ngeth,10.0.2.1/32\nix0:20,ann,vlan,10.0.2.1/32\n"
	ann := blank.with(row{"circuit": "ix0:10", "description": "ann", "gateway": "10.0.2.1/32"}, columns...)
	start, _ := build(t, []row{ann})
	want, _ := build(t, []row{ann, ann.with(row{"circuit": "ix0:20", "kind": "vlan"}, "circuit", "kind")})
	m, journal := start.Clone(), filepath.Join(t.TempDir(), "journal")
	if runKilledAfter(t, 1, m, file, journal) == nil {
		t.Fatal("the run was not cut short")
	}
	saved, err := os.ReadFile(journal)
	if err := errors.Join(err, realRun(t, m, string(saved), journal)); err != nil || !slices.Equal(describe(m), describe(want)) {
		t.Errorf("the journal gave %v and\n%q; want\n%q", err, describe(m), describe(want))
	}
}

// No row can say that a subscriber has two MACs, so a whole row in the journal would take one away.
func TestASharedDescriptionPutsNoRowInTheJournal(t *testing.T) {
	t.Parallel()
	const file = "circuit,state\nix0:10,suspended\nix0:20,suspended\n"
	shop := blank.with(row{"circuit": "ix0:10", "description": "shop", "gateway": "100.64.0.1/32"}, columns...)
	start, _ := build(t, []row{shop.with(row{"ip": "100.64.1.1 100.64.1.2", "mac": "02:5b:00:00:00:01"}, "ip", "mac"), shop.with(row{"circuit": "ix0:20"}, "circuit")})
	last := slices.IndexFunc(start.Neighbors, func(n parse.Neighbor) bool { return n.IP == netip.MustParseAddr("100.64.1.2") })
	start.Neighbors[last].MAC = parse.MAC{2, 0x5b, 0, 0, 0, 2}
	whole, m, journal := start.Clone(), start.Clone(), filepath.Join(t.TempDir(), "journal")
	if err := realRun(t, whole, file, journal); err != nil || runKilledAfter(t, 1, m, file, journal) == nil {
		t.Fatal("want one whole run and one that is cut short, got", err)
	}
	if err := realRun(t, m, file, journal); err != nil || !slices.Equal(describe(m), describe(whole)) {
		t.Errorf("the second run gave %v and\n%q; want\n%q", err, describe(m), describe(whole))
	}
}

func TestAFileCannotHaveTheMarkOfARemoval(t *testing.T) {
	t.Parallel()
	m, _ := build(t, nil)
	err := realRun(t, m, "circuit,description,kind\nix0:10,ngarp~removed,vlan\n", filepath.Join(t.TempDir(), "journal"))
	if !strings.Contains(fmt.Sprint(err), "row 2, column description: ngarp~removed is how apply marks") {
		t.Errorf("got %v", err)
	}
}

func TestAnotherFileLeavesASharedDescriptionInTheJournal(t *testing.T) {
	t.Parallel()
	const file = "circuit,description\nix0:10,boris\nix0:30,anna\n"
	anna := blank.with(row{"circuit": "ix0:10", "description": "anna", "gateway": "100.64.0.1/32"}, columns...)
	start, _ := build(t, []row{anna, anna.with(row{"circuit": "ix0:20", "ip": "100.64.1.2"}, "circuit", "ip")})
	whole, m, journal := start.Clone(), start.Clone(), filepath.Join(t.TempDir(), "journal")
	if err := realRun(t, whole, file, journal); err != nil || runKilledAfter(t, 1, m, file, journal) == nil {
		t.Fatal("want one whole run and one that is cut short, got", err)
	}
	err := errors.Join(realRun(t, m, "circuit,state\nix0:10,up\n", journal), realRun(t, m, file, journal))
	if _, gone := os.Stat(journal); err != nil || gone == nil || !slices.Equal(describe(m), describe(whole)) {
		t.Errorf("got %v, for the journal %v, and\n%q; want\n%q", err, gone, describe(m), describe(whole))
	}
}

func TestAnInterruptFinishesAllMovesOnceOneHasBegun(t *testing.T) {
	t.Parallel()
	on := func(circuit, description, ip string) row {
		return blank.with(row{"circuit": circuit, "description": description, "gateway": "100.64.0.1/32", "ip": ip}, columns...)
	}
	swapped := []row{on("ix0:30", "anna", "100.64.1.2"), on("ix0:40", "boris", "100.64.1.1")}
	start, _ := build(t, []row{on("ix0:10", "anna", "100.64.1.1"), on("ix0:20", "boris", "100.64.1.2")})
	want, _ := build(t, swapped)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	m := start.Clone()
	m.Before = func(string) error {
		if len(m.Writes) > 0 {
			interrupt()
		}
		return nil
	}
	k := kernel.New(m)
	defer k.Close()
	_, err := apply.Run(ctx, k, fileOf(t, text(columns, swapped)), apply.Options{Journal: filepath.Join(t.TempDir(), "journal")})
	if err != nil || !slices.Equal(describe(m), describe(want)) {
		t.Errorf("got %v and\n%q; want\n%q", err, describe(m), describe(want))
	}
}

func TestOnFreeBSD13ANewIPv6GatewayWaitsUntilTheOldOneHasLeftItsGroups(t *testing.T) {
	t.Parallel()
	start, _ := build(t, []row{blank.with(row{"circuit": "ix0:10", "gateway": "2001:db8:1::1/64"}, columns...)})
	for release, waits := range map[int]bool{1302001: true, 1400097: false} {
		m := start.Clone()
		m.Layout.OSRelDate = release
		began := m.SinceBoot()
		err := realRun(t, m, "circuit,gateway\nix0:10,2001:db8:2::1/64\n", filepath.Join(t.TempDir(), "journal"))
		if took := m.SinceBoot() - began; err != nil || took > 3400*time.Millisecond != waits {
			t.Errorf("release %d gave %v after %v", release, err, took)
		}
	}
}
