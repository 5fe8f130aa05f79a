package probe_test

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/probe"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/parse"
)

const q, ad = 0x8100, 0x88a8

var (
	routerMAC, stranger = parse.MAC{2, 0, 0, 0, 0, 1}, parse.MAC{2, 0xee, 0, 0, 0, 1}
	silent, unknown     = probe.Result{Asked: true}, probe.Result{}
)

type wire = func(trunk string, frame []byte) [][]byte

func target(n int) probe.Target {
	return probe.Target{
		Trunk: "ix0", Tags: []probe.Tag{{ad, uint16(100 + n/1000)}, {q, uint16(2 + n%1000)}},
		SourceMAC: routerMAC, SourceIP: netip.MustParseAddr("100.64.0.1"),
		IP: netip.AddrFrom4([4]byte{100, 65, byte(n >> 8), byte(n)}), MAC: parse.MAC{2, 0xaa, 0, 0, byte(n >> 8), byte(n)},
	}
}

func target6(n int) probe.Target {
	t := target(n)
	t.SourceIP, t.IP = netip.MustParseAddr("fe80::1%ngeth0"), netip.MustParseAddr("fe80::2%ngeth0")
	return t
}

func many(count int) (targets []probe.Target) {
	for n := range count {
		targets = append(targets, target(n))
	}
	return targets
}

func hostsOf(targets ...probe.Target) wire {
	var hosts []scripted.Host
	for _, t := range targets {
		h := scripted.Host{Trunk: t.Trunk, IP: t.IP, MAC: t.MAC}
		for _, tag := range t.Tags {
			h.Tags = append(h.Tags, tag.ID)
		}
		hosts = append(hosts, h)
	}
	return scripted.Hosts(hosts...)
}

func answer(t probe.Target) probe.Result { return probe.Result{Asked: true, MAC: t.MAC} }

// world is a scripted kernel whose clock a test can read.
type world struct {
	*scripted.Kernel
	clock  kernel.BPF
	writes []time.Duration
	frames [][]byte
}

func (w *world) BPF() kernel.BPF { return w.clock }

func newWorld(far wire) *world {
	w := &world{Kernel: new(scripted.Kernel)}
	w.clock = w.Kernel.BPF()
	w.Wire = func(trunk string, frame []byte) [][]byte {
		w.writes, w.frames = append(w.writes, w.clock.Now()), append(w.frames, frame)
		return far(trunk, frame)
	}
	return w
}

func (w *world) expect(t *testing.T, targets []probe.Target, wantErr bool, want ...probe.Result) {
	t.Helper()
	got, err := probe.Run(t.Context(), kernel.New(w), targets)
	if fmt.Sprint(got) != fmt.Sprint(want) || (err != nil) != wantErr || w.Open != 0 {
		t.Errorf("got %.200s and error %v, with %d left open; want %.200s", fmt.Sprint(got), err, w.Open, fmt.Sprint(want))
	}
}

func (w *world) expectCost(t *testing.T, frames int, longest time.Duration) {
	t.Helper()
	if len(w.frames) != frames || w.clock.Now() > longest {
		t.Errorf("%d frames took %v, want %d within %v", len(w.frames), w.clock.Now(), frames, longest)
	}
}

func TestNobodyWaitsOnceAllHaveAnswered(t *testing.T) {
	untagged, otherTrunk := target(3), target(0)
	untagged.Tags, otherTrunk.Trunk, otherTrunk.MAC = nil, "ix1", stranger
	targets := []probe.Target{target(0), target6(1), target6(2), untagged, otherTrunk, target(0)}
	w := newWorld(hostsOf(targets[:5]...))
	w.expect(t, targets, false, answer(target(0)), answer(target(1)), answer(target(2)), answer(untagged), answer(otherTrunk), answer(target(0)))
	w.expectCost(t, len(targets), 5*time.Millisecond)
	if opened := w.Count("open bpf"); opened != 2 {
		t.Errorf("opened BPF %d times for two trunks", opened)
	}
}

func TestSilenceTakesThreeTriesTheLastToAll(t *testing.T) {
	const (
		tags      = "020000000001" + "88a80064" + "81000002"
		arp       = tags + "0806" + "0001080006040001" + "020000000001" + "64400001" + "000000000000" + "64410000" + "000000000000000000000000000000000000"
		one, two  = "fe800000000000000000000000000001", "fe800000000000000000000000000002"
		ip        = tags + "86dd" + "6000000000203aff" + one
		question  = "00000000" + two + "0101020000000001"
		unicast   = "02aa00000000" + ip + two + "87007a1b" + question
		multicast = "3333ff000002" + ip + "ff0200000000000000000001ff000002" + "87007a97" + question
	)
	w := newWorld(hostsOf())
	w.expect(t, []probe.Target{target(0), target6(0)}, false, silent, silent)
	w.expectCost(t, 6, time.Second)
	for i, want := range []string{"02aa00000000" + arp, unicast, "02aa00000000" + arp, unicast, "ffffffffffff" + arp, multicast} {
		if got := hex.EncodeToString(w.frames[i]); got != want {
			t.Errorf("frame %d is\n%s, want\n%s", i, got, want)
		}
	}
}

func TestWhoAnswered(t *testing.T) {
	for _, own := range []probe.Target{target(0), target6(0)} {
		other, noEntry := own, own
		other.MAC, noEntry.MAC = stranger, nil
		newWorld(hostsOf(other)).expect(t, []probe.Target{own}, false, answer(other))
		newWorld(hostsOf(own)).expect(t, []probe.Target{noEntry}, false, answer(own))

		// The stranger answers every try, and the expected host only the last.
		both := newWorld(func(trunk string, frame []byte) [][]byte {
			replies := hostsOf(other)(trunk, slices.Concat(stranger, frame[6:]))
			if !bytes.HasPrefix(frame, own.MAC) {
				replies = slices.Concat(replies, hostsOf(own)(trunk, frame), replies)
			}
			return replies
		})
		both.expect(t, []probe.Target{own}, false, answer(own))
	}
}

func TestAReplyMustFitItsProbe(t *testing.T) {
	set := func(at int, values ...byte) func([]byte) []byte {
		return func(frame []byte) []byte { copy(frame[at:], values); return frame }
	}
	for name, c := range map[string]struct {
		target probe.Target
		change func([]byte) []byte
		counts bool
	}{
		"priority bits":        {target(0), set(14, 0xe0), true},
		"priority tag":         {target(0), func(f []byte) []byte { return slices.Insert(f, 20, 0x81, 0, 0xa0, 0) }, true},
		"tag put back by BPF":  {target(0), set(12, 0x81, 0), true},
		"broadcast":            {target(0), set(0, 255, 255, 255, 255, 255, 255), true},
		"padded":               {target6(0), func(f []byte) []byte { return append(f, 1, 2, 3) }, true},
		"other outer tag":      {target(0), set(15, 7), false},
		"other inner tag":      {target(0), set(19, 7), false},
		"other inner protocol": {target(0), set(16, 0x88, 0xa8), false},
		"one tag less":         {target(0), func(f []byte) []byte { return slices.Delete(f, 16, 20) }, false},
		"for another MAC":      {target(0), set(5, 9), false},
		"request":              {target(0), set(29, 1), false},
		"from another address": {target(0), set(39, 9), false},
		"for another address":  {target(0), set(49, 9), false},
		"cut short":            {target(0), func(f []byte) []byte { return f[:49] }, false},
		"routed":               {target6(0), set(29, 254), false},
		"wrong checksum":       {target6(0), set(66, 0x61), false},
	} {
		t.Run(name, func(t *testing.T) {
			want := silent
			if c.counts {
				want = answer(c.target)
			}
			w := newWorld(func(trunk string, frame []byte) [][]byte {
				return [][]byte{c.change(hostsOf(c.target)(trunk, frame)[0])}
			})
			w.expect(t, []probe.Target{c.target}, false, want)
		})
	}
}

func TestOneAddressOnTwoCircuits(t *testing.T) {
	on, off := target(0), target(0)
	off.Tags = []probe.Tag{{q, 100}, {q, 2}}
	w := newWorld(func(trunk string, frame []byte) [][]byte {
		if frame[12] == 0x81 {
			return nil
		}
		return hostsOf(on)(trunk, frame)
	})
	w.expect(t, []probe.Target{off, on}, false, silent, answer(on))
}

func TestGroups(t *testing.T) {
	group := many(8)
	for i := range group {
		group[i].Group = 5
	}
	w := newWorld(hostsOf())
	w.expect(t, group, false, slices.Repeat([]probe.Result{silent}, 8)...)
	w.expectCost(t, 24, 1100*time.Millisecond)
	for _, first := range []int{0, 3, 7} {
		want := make([]probe.Result, 8)
		want[first] = answer(group[first])
		w := newWorld(hostsOf(group[first:]...))
		w.expect(t, group, false, want...)
		w.expectCost(t, first+1, 200*time.Millisecond)
	}
}

func TestThousandsKeepThePace(t *testing.T) {
	targets := many(6000)
	var on []probe.Target
	want := slices.Repeat([]probe.Result{silent}, len(targets))
	for i := range targets {
		targets[i].Trunk = fmt.Sprint("ix", i%3)
		if i%2 == 0 {
			on, want[i] = append(on, targets[i]), answer(targets[i])
		}
	}
	w := newWorld(hostsOf(on...))
	w.expect(t, targets, false, want...)
	w.expectCost(t, 12000, 7*time.Second)
	for i, at := range w.writes[2000:] {
		if span := at - w.writes[i]; span < time.Second {
			t.Fatalf("2,001 frames went out in %v", span)
		}
	}
	firstTry := map[string]time.Duration{}
	for i, frame := range w.frames {
		if first, found := firstTry[string(frame[6:])]; !found {
			firstTry[string(frame[6:])] = w.writes[i]
		} else if after := w.writes[i] - first; after < 200*time.Millisecond || after > 600*time.Millisecond {
			t.Fatalf("a try came %v after the first", after)
		}
	}
}

func TestAFailureIsNeverSilence(t *testing.T) {
	for _, c := range []struct {
		call  string
		err   error
		first probe.Result
	}{
		{"open bpf", kernel.ENOMEM, unknown},
		{"attach bpf", kernel.ENXIO, unknown},
		{"write frame", kernel.ENXIO, unknown},
		{"write frame", kernel.ENOBUFS, answer(target(0))},
	} {
		targets := many(3)
		targets[2].Trunk = "ix1"
		w, failures := newWorld(hostsOf(target(0))), 1
		if c.call == "write frame" {
			failures = 2
		}
		w.Before = func(call string) error {
			if call == c.call && w.Count(call) <= failures {
				return c.err
			}
			return nil
		}
		w.expect(t, targets, true, c.first, unknown, silent)
	}
}

func TestWithoutBPF(t *testing.T) {
	got, err := probe.Run(t.Context(), kernel.New(new(scripted.Kernel)), many(2))
	if !errors.Is(err, probe.ErrNoBPF) || len(got) != 2 || got[0].Asked || got[1].Asked {
		t.Errorf("got %v and %v", got, err)
	}
}

func TestCancellingLeavesTheRestUnknown(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	w := newWorld(func(string, []byte) [][]byte { cancel(); return nil })
	got, err := probe.Run(ctx, kernel.New(w), many(1))
	if !errors.Is(err, context.Canceled) || got[0].Asked || len(w.frames) != 1 {
		t.Errorf("got %v and %v after %d frames", got, err, len(w.frames))
	}
}

func TestWhatMustNotBeSent(t *testing.T) {
	targets := []probe.Target{target(0), target6(1), target(2), target(3), target(4), target(5), target(6), target(7), target(8)}
	targets[0].SourceIP, targets[1].SourceIP = netip.IPv4Unspecified(), netip.IPv6Unspecified().WithZone("ngeth0")
	targets[2].SourceIP, targets[3].SourceIP, targets[4].SourceIP = netip.Addr{}, targets[3].IP, target6(0).SourceIP
	targets[5].SourceMAC, targets[6].IP = nil, netip.Addr{}
	targets[7].Tags, targets[8].Tags = slices.Repeat(targets[7].Tags, 3), []probe.Tag{{0, 5}}
	w := newWorld(hostsOf())
	w.expect(t, targets, true, make([]probe.Result, len(targets))...)
	w.expectCost(t, 0, 0)
}

func TestOtherTrafficStaysInTheKernel(t *testing.T) {
	w := newWorld(func(_ string, frame []byte) [][]byte { return slices.Repeat([][]byte{frame}, 10_000) })
	w.expect(t, []probe.Target{target(0), target6(0)}, false, silent, silent)
}

// flooded is a system on which every read finds a full buffer of the same frames.
type flooded struct {
	*world
	kernel.Device
	full []byte
}

type floodedBPF struct {
	kernel.BPF
	device *flooded
}

func (f *flooded) BPF() kernel.BPF { return floodedBPF{f.clock, f} }

func (b floodedBPF) Open() (_ kernel.Device, err error) {
	b.device.Device, err = b.BPF.Open()
	return b.device, err
}

func (f *flooded) Read(buf []byte) (int, error) {
	n, err := f.Device.Read(buf)
	if f.full == nil && n > 0 {
		f.full = bytes.Clone(buf[:n])
	}
	return copy(buf, f.full), err
}

func TestAFloodNeitherGrowsMemoryNorDelaysTheEnd(t *testing.T) {
	run := func(replies int) (allocations float64, took time.Duration, got probe.Result) {
		asked := newWorld(hostsOf())
		asked.expect(t, []probe.Target{target(1)}, false, silent)
		flood := slices.Repeat(hostsOf(target(1))("ix0", asked.frames[0]), replies)
		allocations = testing.AllocsPerRun(1, func() {
			f := &flooded{world: newWorld(func(string, []byte) [][]byte { return flood })}
			results, _ := probe.Run(t.Context(), kernel.New(f), many(1))
			took, got = f.clock.Now(), results[0]
		})
		return allocations, took, got
	}
	calmAllocations, calmTime, calm := run(1)
	// Each of some 900 reads has thousands of frames. The scripted device's own buffer grows a few dozen times.
	allocations, took, got := run(10_000)
	if allocations > calmAllocations+100 || took != calmTime {
		t.Errorf("%v allocations and %v, against %v and %v with no flood", allocations, took, calmAllocations, calmTime)
	}
	if !calm.Asked || got.Asked {
		t.Errorf("got %+v with no frame dropped, and %+v with some", calm, got)
	}
}

// mute is a device that takes frames and does nothing with them.
type mute struct{ kernel.Device }

func (mute) Write([]byte) error { return nil }

type muteBPF struct{ kernel.BPF }

func (b muteBPF) Open() (kernel.Device, error) {
	device, err := b.BPF.Open()
	return mute{device}, err
}

func TestNoAllocationPerFrame(t *testing.T) {
	targets := many(3000)
	for n := range 1500 {
		targets[n] = target6(n)
	}
	allocations := testing.AllocsPerRun(1, func() {
		w := newWorld(hostsOf())
		w.clock = muteBPF{w.clock}
		if _, err := probe.Run(t.Context(), kernel.New(w), targets); err != nil {
			t.Error(err)
		}
	})
	if allocations > 300 {
		t.Errorf("%v allocations for 9,000 frames", allocations)
	}
}
