package fuzz

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/netgraph/ngrecord"
	"github.com/ngarp/ngarp/internal/query/diff"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// decode returns each record as text, and where it ends.
func decode(dump []byte, abi parse.ABI) (records []string, ends []int, err error) {
	s := parse.NewScanner(dump, abi)
	for s.Next() {
		var record any
		switch s.Kind() {
		case parse.KindNeighbor:
			record = s.Neighbor()
		case parse.KindInterface:
			record = s.Interface()
		default:
			record = s.Address()
		}
		records, ends = append(records, fmt.Sprintf("%+v", record)), append(ends, s.Offset()+len(s.Bytes()))
	}
	return records, ends, s.Err()
}

// dumpsOf returns a router's three dumps, and the records that each should hold.
func dumpsOf(r *synth.Router) (dumps [3][]byte, records [3][]string) {
	for _, n := range r.Neighbors {
		table := n.IP.BitLen() / 128
		records[table] = append(records[table], fmt.Sprintf("%+v", n))
	}
	for _, ifc := range r.Interfaces {
		records[2] = append(records[2], fmt.Sprintf("%+v", ifc.Interface))
		for _, address := range ifc.Addresses {
			records[2] = append(records[2], fmt.Sprintf("%+v", address))
		}
	}
	return [3][]byte{r.NeighborDump(false), r.NeighborDump(true), r.InterfaceDump()}, records
}

func same(t failer, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func TestDecodingGivesTheModelBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := genRouter(t)
		dumps, want := dumpsOf(r)
		for i, dump := range dumps {
			for _, abi := range []parse.ABI{r.Layout.ABI, parse.Auto} {
				got, _, err := decode(dump, abi)
				must(t, err)
				same(t, r.Layout.Name+" read as "+abi.String(), got, want[i])
			}
		}
	})
}

func TestAPrefixOfADumpGivesAPrefixOfItsRecords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dumps, all := dumpsOf(genRouter(t))
		for i, dump := range dumps {
			_, ends, _ := decode(dump, parse.Auto)
			ends = append([]int{0}, ends...)
			boundary := rapid.SampledFrom(ends).Draw(t, "boundary")
			for _, cut := range []int{boundary, min(boundary+1, len(dump)), max(boundary-1, 0), rapid.IntRange(0, len(dump)).Draw(t, "cut")} {
				whole, onBoundary := slices.BinarySearch(ends, cut)
				if !onBoundary {
					whole--
				}
				got, _, err := decode(dump[:cut], parse.Auto)
				same(t, "records", got, all[i][:whole])
				fault, _ := errors.AsType[*parse.Error](err)
				if onBoundary != (err == nil) || err != nil && (fault.Offset != ends[whole] || !errors.Is(err, parse.ErrTruncated)) {
					t.Fatalf("cut at %d, after the record that ends at %d: %v", cut, ends[whole], err)
				}
			}
		}
	})
}

// naiveJoin is the design's rules, with a search of all interfaces for each entry.
func naiveJoin(r *synth.Router) (rows []string) {
	for _, n := range r.Neighbors {
		name, own := "", false
		for _, ifc := range r.Interfaces {
			if ifc.Index == n.Index {
				name, own = string(ifc.Name), slices.ContainsFunc(ifc.Addresses, func(a parse.Address) bool { return a.Prefix.Addr() == n.IP })
			}
		}
		left := n.Expire - r.Uptime
		if n.Expire > 1e9 {
			left = n.Expire - r.Unix
		}
		state := []string{"unknown", "reachable", "stale", "delay", "probe"}[n.State]
		switch {
		case own:
			state = "local"
		case n.Expire <= 0 && len(n.MAC) > 0:
			state = "static"
		case len(n.MAC) == 0:
			state = "incomplete"
		case n.IP.Is4() && left <= 0:
			state = "expired"
		case n.IP.Is4():
			state = "reachable"
		}
		if n.Expire <= 0 {
			left = int64(join.Permanent)
		}
		rows = append(rows, fmt.Sprint(n.IP, n.MAC, n.Index, []string{name, state}, left))
	}
	for _, ifc := range r.Interfaces {
		if ifc.Type == parse.IfVirtual {
			rows = append(rows, fmt.Sprint(ifc.Addresses[0].Peer, parse.MAC{}, ifc.Index, []string{string(ifc.Name), "peer"}, join.Permanent))
		}
	}
	slices.Sort(rows)
	return rows
}

func joined(t failer, r *synth.Router) (texts []string) {
	snap, err := router.FromSource(recordingOf(t, r)).Read(context.Background(), router.Need{})
	must(t, err)
	for i, row := range snap.Entries {
		texts = append(texts, fmt.Sprint(row.IP, row.MAC, row.Index, []string{string(row.InterfaceName()), row.State.String()}, row.Expires))
		if before := &snap.Entries[max(i-1, 0)]; row.Interface != nil && (before.Interface == nil ||
			join.CompareNames(before.Interface.Name, row.Interface.Name) > 0 || before.Interface == row.Interface && row.IP.Less(before.IP)) {
			t.Fatalf("%s comes after %s", texts[i], texts[i-1])
		}
	}
	return texts
}

func TestJoinEqualsANestedLoopInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := genRouter(t)
		first := joined(t, r)
		same(t, "rows", slices.Sorted(slices.Values(first)), naiveJoin(r))
		r.Neighbors, r.Interfaces = rapid.Permutation(r.Neighbors).Draw(t, "entries"), rapid.Permutation(r.Interfaces).Draw(t, "interfaces")
		same(t, "rows from shuffled dumps", joined(t, r), first)
	})
}

func TestCircuitsEqualTheModels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := genRouter(t)
		tables, lookups, err := recordingOf(t, r).Read(source.Plan{Netgraph: true})
		must(t, err)
		host := r.Host(tables.Interfaces)
		// The limit is large enough for any node's hooks, and too small for a list of 15 nodes.
		cramped := ngbridge.New(&synth.Conn{Router: r, Own: r.NextID, Limit: 1100}, host)
		cramped.Load()
		lookups.Graph().Load()
		for _, ifc := range r.Interfaces[1:] {
			alone := ngbridge.New(&synth.Conn{Router: r}, host)
			for how, g := range map[string]*ngbridge.Graph{"replayed": lookups.Graph(), "searched for": cramped, "looked up alone": alone} {
				port := g.Port(host.ByIndex(ifc.Index), nil)
				if !port.Circuit.Equal(ifc.Circuit) || port.Node == nil || port.Node.ID != ifc.Node.ID || port.Tunnel != ifc.Tunnel ||
					(port.Circuit.Known() || port.Tunnel.IsValid()) != (port.Note == "") {
					t.Fatalf("%q, %s: got %+v, want node %v and circuit %q", ifc.Name, how, port, ifc.Node.ID, ifc.Circuit)
				}
			}
		}
	})
}

// truthOf returns the model of the interface that a row's host is really behind, or nil if none is known.
func truthOf(r *synth.Router, row *join.Row) *synth.Interface {
	named := func(name string) *synth.Interface {
		for _, ifc := range r.Interfaces {
			if string(ifc.Name) == name {
				return ifc
			}
		}
		return nil
	}
	ifc := named(string(row.InterfaceName()))
	if ifc != nil && ifc.Type == parse.IfBridge {
		return named(ifc.Hosts[string(row.MAC)])
	}
	return ifc
}

func TestAnySubsetOfTheRepliesGivesTheTrueCircuitOrANote(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := genRouter(t)
		files := r.Files()
		var kept []byte
		lost := rapid.SampledFrom([]int{0, 3, 10, 50}).Draw(t, "percent lost")
		end := rapid.SampledFrom([]int{len(files["netgraph.bin"]), rapid.IntRange(0, len(files["netgraph.bin"])).Draw(t, "cut")}).Draw(t, "end")
		for record := range ngrecord.Records(files["netgraph.bin"]) {
			if record.Offset < end && rapid.IntRange(0, 99).Draw(t, "luck") >= lost {
				kept = append(kept, record.Bytes...)
			}
		}
		if len(kept) == 0 {
			return // An empty file is how a capture says that the kernel has no netgraph.
		}
		whole := len(kept) == len(files["netgraph.bin"])
		files["netgraph.bin"] = kept
		recording := new(capture.Recording)
		must(t, recording.AddBytes("router", synth.Tar(files)))
		one := string(rapid.SampledFrom(r.Interfaces).Draw(t, "interface").Name)
		for _, need := range []router.Need{{Subscribers: true}, {Subscribers: true, Selection: router.Selection{Interfaces: []string{one}}}} {
			snap, err := router.FromSource(recording).Read(t.Context(), need)
			must(t, err)
			for _, row := range snap.Entries {
				truth := cmp.Or(truthOf(r, &row), new(synth.Interface))
				if row.Interface == nil || row.Circuit().Equal(truth.Circuit) && row.Port.Tunnel == truth.Tunnel {
					continue
				}
				if whole || row.Circuit().Known() || row.Port.Tunnel.IsValid() || row.Port.Note == "" || !row.Port.Unsure() {
					t.Fatalf("%v on %q has %+v, and is really on %q %v", row.IP, row.Interface.Name, row.Port, truth.Circuit, truth.Tunnel)
				}
			}
		}
	})
}

func TestACaptureListsLikeTheRouter(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		r := genRouter(t)
		fake := scripted.FromRouter(outer, r)
		running := live.Source{Kernel: kernel.New(fake)}
		saved := captureOf(t, running)

		one := string(rapid.SampledFrom(r.Interfaces).Draw(t, "interface").Name)
		for _, selection := range []match.Request{{}, {Interfaces: []string{one}}} {
			want := listing(t, recordingOf(t, r), selection)
			same(t, "live, then captured", []string{listing(t, running, selection), listing(t, saved, selection)}, []string{want, want})
		}
	})
}

func TestARouterDoesNotDifferFromItself(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := genRouter(t)
		before := recordingOf(t, r)
		renumber := func(index *uint16) { *index = *index*31 + 7 } // The factor is odd, so no two indexes become the same.
		for range 2 {
			report, err := ask.Diff(t.Context(), router.FromSource(before), router.FromSource(recordingOf(t, r)), diff.Request{}, ask.Output{})
			must(t, err)
			if text := textOf(t, report); text != "" || report.Status != 0 {
				t.Fatalf("status %d:\n%s", report.Status, text)
			}
			for i := range r.Neighbors {
				renumber(&r.Neighbors[i].Index)
			}
			for _, ifc := range r.Interfaces {
				renumber(&ifc.Index)
				for i := range ifc.Addresses {
					renumber(&ifc.Addresses[i].Index)
				}
			}
			r.Neighbors = rapid.Permutation(r.Neighbors).Draw(t, "entries")
		}
	})
}
