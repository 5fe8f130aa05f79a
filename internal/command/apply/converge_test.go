package apply_test

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/ngarp/ngarp/internal/command/apply"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
)

// TestMain fixes the seed, so that a plain run is repeatable. -rapid.seed=0 picks one at random.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "20", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	debug.SetGCPercent(1000) // Each run drops large buffers, and collecting them often would take most of the time.
	os.Exit(m.Run())
}

// failing makes the scripted kernel's complaints fail a property's example, so that it can be made smaller.
type failing struct {
	testing.TB
	example *rapid.T
}

func (f failing) Errorf(format string, args ...any) { f.example.Errorf(format, args...) }
func (f failing) Fatalf(format string, args ...any) { f.example.Fatalf(format, args...) }
func (f failing) Fatal(args ...any)                 { f.example.Fatal(args...) }

func TestFromAnyRouterToAnyFile(t *testing.T) {
	t.Parallel()
	journal := filepath.Join(t.TempDir(), "journal")
	rapid.Check(t, func(rt *rapid.T) { anyExample(rt).try(failing{t, rt}, journal, false) })
}

func TestFromAnyRouterToAnyFileWithEachCallFailing(t *testing.T) {
	t.Parallel()
	journal := filepath.Join(t.TempDir(), "journal")
	rapid.Check(t, func(rt *rapid.T) { anyExample(rt).try(failing{t, rt}, journal, true) })
}

// The kernel forgets the protocol of an outer tag, so the first ng_vlan that has the tag takes the frames of both.
func TestAnOuterTagHasOneProtocol(t *testing.T) {
	t.Parallel()
	on := func(circuit, kind, protocol string) row {
		return blank.with(row{"circuit": circuit, "kind": kind, "vlanproto": protocol, "gateway": "100.64.0.1/32"}, columns...)
	}
	for _, oldKind := range []string{"ngeth", "vlan"} {
		for _, kind := range []string{"ngeth", "vlan"} {
			for _, circuit := range []string{"ix0:100.1", "ix0:100.2"} {
				e := &example{router: []row{on("ix0:100.1", oldKind, "802.1q")}, file: []row{on(circuit, kind, "802.1ad")}, header: columns}
				e.try(t, filepath.Join(t.TempDir(), "journal"), false)
			}
		}
	}
}

// A kill can leave a shared description on one interface, which is then still not the row's to move.
func TestASharedDescriptionMakesNoMoveAfterAKill(t *testing.T) {
	t.Parallel()
	on := func(circuit, description, kind, ip string) row {
		return blank.with(row{"circuit": circuit, "description": description, "kind": kind, "gateway": "100.64.0.1/32", "ip": ip}, columns...)
	}
	first, second := on("ix0:10", "anna", "ngeth", "100.64.1.1"), on("ix0:20", "anna", "ngeth", "100.64.1.2")
	newcomer, asVLAN := on("ix0:100.1", "anna", "ngeth", "100.64.1.3"), first.with(row{"kind": "vlan"}, "kind")
	few := []string{"circuit", "description"}
	for name, e := range map[string]*example{
		"both are pruned":      {file: []row{newcomer}, header: few, prune: true},
		"one gets another":     {file: []row{first.with(row{"description": "boris"}, "description"), newcomer}, header: few},
		"one is built again":   {file: []row{asVLAN}, header: columns},
		"the journal gives it": {file: []row{asVLAN}, header: []string{"circuit", "kind"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e.router = []row{first, second}
			e.try(t, filepath.Join(t.TempDir(), "journal"), true)
		})
	}
}

func TestARemovalThatFailsHalfwayIsFinished(t *testing.T) {
	t.Parallel()
	on := func(circuit, kind string) row {
		return blank.with(row{"circuit": circuit, "kind": kind, "gateway": "2001:db8:1::1/64", "state": "suspended"}, columns...)
	}
	mover := blank.with(row{"circuit": "ix0:20", "description": "anna"}, columns...)
	routed := row{"ip": "2001:db8:1::2", "routes": "2001:db8:200::/48"}
	for name, e := range map[string]*example{
		"an ngeth loses its addresses": {router: []row{on("ix0:100.2", "ngeth").with(routed, "ip", "routes")}},
		"another moves to its circuit": {
			router: []row{on("ix0:10", "ngeth").with(row{"interface": "cust1"}, "interface"), mover},
			file:   []row{mover.with(row{"circuit": "ix0:10"}, "circuit")},
		},
		"its subnet goes to another":    {router: []row{on("ix1:100.1", "ngeth")}, file: []row{on("ix0:100.1", "ngeth")}},
		"a vlan(4) loses its addresses": {router: []row{on("ix0:100.2", "vlan")}, file: []row{on("ix0:100.1", "ngeth")}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e.header, e.prune = columns, true
			e.try(t, filepath.Join(t.TempDir(), "journal"), true)
		})
	}
}

// What was built of a subscriber is removed after a failure, and the kernel then deletes all entries in its subnet.
func TestAFailedBuildTakesNobodysEntry(t *testing.T) {
	t.Parallel()
	old := blank.with(row{"circuit": "ix0:10", "gateway": "100.64.0.1/32", "ip": "10.0.1.2", "mac": "02:5b:00:00:00:01"}, columns...)
	added := blank.with(row{"circuit": "ix0:20", "fib": "1", "gateway": "10.0.1.1/24"}, columns...)
	e := &example{router: []row{old}, file: []row{added}, header: columns}
	e.try(t, filepath.Join(t.TempDir(), "journal"), true)
}

// A real kernel refuses an entry until its forwarding table has caught up with the host route.
func TestAStaticEntryWaitsForItsRoute(t *testing.T) {
	t.Parallel()
	ann := blank.with(row{"circuit": "ix0:10", "gateway": "100.64.0.1/32", "ip": "100.64.1.1"}, columns...)
	fixed := []row{ann.with(row{"mac": "02:5b:00:00:00:01"}, "mac")}
	start, _ := build(t, []row{ann})
	want, _ := build(t, fixed)
	for lag, isMade := range map[time.Duration]bool{time.Second: true, time.Minute: false} {
		m := start.Clone()
		ready, changes := m.SinceBoot()+lag, 0
		m.Before = func(call string) error {
			if call == "change" {
				changes++
			}
			// The first change names the run's own socket.
			if call == "change" && changes > 1 && m.SinceBoot() < ready {
				return kernel.ENOMEM
			}
			return nil
		}
		err := realRun(t, m, text(columns, fixed), filepath.Join(t.TempDir(), "journal"))
		if (err == nil) != isMade || slices.Equal(describe(m), describe(want)) != isMade {
			t.Errorf("a lag of %v gave %v and\n%q", lag, err, describe(m))
		}
	}
}

// trial applies an example's file to copies of its router.
type trial struct {
	*example
	t       testing.TB
	journal string
	start   *scripted.Machine
	// want describes the router as the file has it.
	want []string
	// untouchable has the interfaces' indexes of those who are right from the start.
	untouchable []uint16
	// story says what has happened to the present copy.
	story string
}

// try checks that the example's file is applied, or refused if it is impossible.
func (e *example) try(t testing.TB, journal string, eachCallFailing bool) {
	start, built := build(t, e.router)
	tr := &trial{example: e, t: t, journal: journal, start: start}
	if why := e.whyRefused(); why != "" {
		m := tr.fresh("it is impossible, with " + why)
		if err := tr.run(m); err == nil || len(m.Writes) > 0 {
			tr.fail(m, "the file was not refused: %v", err)
		}
		return
	}
	rows, same := e.outcome()
	model, _ := build(t, rows)
	tr.want = describe(model)
	for _, r := range same {
		if !r.mayLoseEntry(e.router) && !r.mayLoseEntry(rows) {
			tr.untouchable = append(tr.untouchable, built[r["circuit"]].Index)
		}
	}
	whole := tr.fresh("no call fails")
	tr.finish(whole)
	// A run puts such entries back at its end. After a kill, only a file that has them does.
	isUnlisted := func(r row) bool {
		isItsRow := func(other row) bool { at := e.holder(other); return at >= 0 && maps.Equal(e.router[at], r) }
		return !slices.Contains(e.header, "ip") || !slices.Contains(e.header, "mac") || !slices.ContainsFunc(e.file, isItsRow)
	}
	if eachCallFailing && !slices.ContainsFunc(e.router, func(r row) bool { return r.mayLoseEntry(e.router) && isUnlisted(r) }) {
		tr.failEach()
	}
}

// failEach makes each call fail in turn, and kills the run at each. A state that was seen before is not finished again.
func (tr *trial) failEach() {
	whole := tr.fresh("no call fails")
	_ = tr.run(whole) // This run has been judged.
	seen := map[string]bool{}
	for at, name := range whole.Calls {
		for _, isKilled := range []bool{false, true} {
			// A kill before a call that only reads leaves the same as one before the next change.
			if isKilled && name != "change" {
				continue
			}
			m := tr.fresh(fmt.Sprintf("call %d (%s) fails, killed=%v", at, name, isKilled))
			m.Before = func(string) error {
				if made := len(m.Calls) - 1; made == at || made > at && isKilled {
					return kernel.ENOBUFS
				}
				return nil
			}
			err := tr.run(m)
			m.Before = nil
			if err == nil {
				tr.compare(m)
			}
			if state := writesOf(m); !seen[state] {
				seen[state] = true
				tr.story += fmt.Sprint(": ", err)
				tr.finish(m)
			}
		}
	}
}

func (tr *trial) fresh(story string) *scripted.Machine {
	tr.story = story
	if err := os.RemoveAll(tr.journal); err != nil {
		tr.t.Fatal(err)
	}
	return tr.start.Clone()
}

// run applies the file once. However that ends, it has closed its sockets and left the bystanders alone.
func (tr *trial) run(m *scripted.Machine) error {
	file, err := subfile.Read("file", []byte(text(tr.header, tr.file)), nil)
	if err != nil {
		return err
	}
	k := kernel.New(m)
	result, err := apply.Run(tr.t.Context(), k, file, apply.Options{Prune: tr.prune, MaxRemove: len(tr.router), Journal: tr.journal})
	k.Close()
	if m.Open != 0 {
		tr.fail(m, "%d sockets are open", m.Open)
	}
	for _, w := range m.Writes {
		if w.Interface != nil && slices.Contains(tr.untouchable, w.Interface.Index) {
			tr.fail(m, "%s was right, and got %s", w.Interface.Name, w.What)
		}
	}
	// Nobody is removed of whom the reading does not tell all. The run then says so, and does not fail.
	if err == nil && tr.prune && len(result.Left) > 0 {
		return fmt.Errorf("%d extras were left", len(result.Left))
	}
	return err
}

// finish checks that a run makes the router right, and that one more changes nothing.
func (tr *trial) finish(m *scripted.Machine) {
	if err := tr.run(m); err != nil {
		tr.fail(m, "a run with no failing call: %v", err)
	}
	tr.compare(m)
	writes := len(m.Writes)
	if err := tr.run(m); err != nil || len(m.Writes) > writes {
		tr.fail(m, "a run on the finished router made %d changes: %v", len(m.Writes)-writes, err)
	}
	if _, err := os.Stat(tr.journal); err == nil {
		tr.fail(m, "the journal is left")
	}
}

func (tr *trial) compare(m *scripted.Machine) {
	if !slices.Equal(describe(m), tr.want) {
		tr.fail(m, "the router should be:\n%s", strings.Join(tr.want, "\n"))
	}
}

func (tr *trial) fail(m *scripted.Machine, format string, args ...any) {
	tr.t.Fatalf("%v%s\n%s\nthe router is:\n%s\nafter:\n%s", tr.example, tr.story, fmt.Sprintf(format, args...), strings.Join(describe(m), "\n"), writesOf(m))
}

func writesOf(m *scripted.Machine) string {
	var text strings.Builder
	for _, w := range m.Writes {
		if w.Node != nil {
			fmt.Fprint(&text, w.Node.Type, " ", w.Node.ID, ": ")
		} else if w.Interface != nil {
			fmt.Fprint(&text, "interface ", w.Interface.Index, ": ")
		}
		fmt.Fprintln(&text, w.What)
	}
	return text.String()
}
