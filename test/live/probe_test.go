//go:build freebsd

package livetest

import (
	"bytes"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/probe"
	"github.com/ngarp/ngarp/internal/testkit/lab"
	"github.com/ngarp/ngarp/parse"
)

func TestProbesTellWhoAnswers(t *testing.T) {
	l := newLab(t)
	defer l.PlayHosts(l.Trunk)()
	mac := l.AddSubscriber(0).MAC
	there, replaced, elsewhere, noTrunk := lab.Target(l.Trunk, 0, mac), lab.Target(l.Trunk, 1, mac), lab.Target(l.Trunk, 2, mac), lab.Target("absent0", 3, mac)
	replaced.MAC, elsewhere.Tags = lab.HostMAC(9), there.Tags
	got, err := probe.Run(t.Context(), l.Kernel, []probe.Target{there, replaced, elsewhere, noTrunk})
	want := []probe.Result{{Asked: true, MAC: lab.HostMAC(0)}, {Asked: true, MAC: lab.HostMAC(1)}, {Asked: true}, {}}
	if fmt.Sprint(got) != fmt.Sprint(want) || !errors.Is(err, kernel.ENXIO) {
		t.Errorf("got %v and %v, want %v and ENXIO", got, err, want)
	}
}

// Replies come in on circuits that come and go, while other probes go to trunks that do.
func TestProbesSurviveChurn(t *testing.T) {
	const hosts = 16
	c, steady := startChurn(t), newLab(t)
	defer steady.PlayHosts(steady.Trunk)()
	var group sync.WaitGroup
	end, mac := time.Now().Add(*churnTime), parse.MAC{2, 0, 0, 0, 0, 1}

	var trunk atomic.Value
	var circuits, trunks int
	trunk.Store("absent0")
	group.Go(func() {
		for ; time.Now().Before(end) && steady.Err() == nil; circuits++ {
			steady.Remove(steady.AddSubscriber(circuits % hosts).Node)
			time.Sleep(20 * time.Millisecond) // The pause leaves the other loops some CPU.
		}
	})
	group.Go(func() {
		for ; time.Now().Before(end); trunks++ {
			l, err := lab.New()
			if err != nil {
				t.Error(err)
				return
			}
			trunk.Store(l.Trunk)
			time.Sleep(time.Duration(trunks%8) * 10 * time.Millisecond)
			if err := l.Close(); err != nil {
				t.Error(err)
			}
		}
	})

	// A run spends most of its time waiting, so this makes its calls in a tight loop.
	attached := 0
	group.Go(func() {
		k, _ := kernel.Open()
		for round := 0; time.Now().Before(end); round++ {
			name := fmt.Sprint(trunk.Load())
			if round%2 == 0 {
				name = fmt.Sprint("c", max(int(c.made.Load())-round/2%8, 0)%churnSpan)
			}
			if useTap(k, name) {
				attached++
			}
		}
	})

	k, err := kernel.Open()
	must(t, err)
	defer k.Close()
	runs, answers, gone := 0, 0, 0
	for ; time.Now().Before(end); runs++ {
		var targets []probe.Target
		newest := int(c.made.Load())
		for n := range hosts {
			targets = append(targets, lab.Target(steady.Trunk, n, mac))
		}
		for n := range 32 {
			name := fmt.Sprint("c", max(newest-n%4, 0)%churnSpan)
			if n%2 == 0 {
				name = fmt.Sprint(trunk.Load())
			}
			targets = append(targets, lab.Target(name, n, mac))
		}
		results, err := probe.Run(t.Context(), k, targets)
		if errors.Is(err, kernel.ENXIO) {
			gone++
		}
		for i, r := range results {
			switch {
			case i >= hosts && r.MAC != nil:
				t.Errorf("%v answered on %s, where nobody is", r.MAC, targets[i].Trunk)
			case i < hosts && bytes.Equal(r.MAC, targets[i].MAC):
				answers++
			case i < hosts && r.Asked:
				t.Errorf("host %d, which is there, gave %+v", i, r)
			}
		}
	}
	group.Wait()
	t.Logf("%d runs got %d answers, and %d met a trunk that had gone; %d trunks and %d circuits came and went", runs, answers, gone, trunks, circuits+int(c.made.Load()))
	t.Logf("the tight loop attached %d times", attached)
	if answers == 0 || gone == 0 || attached == 0 {
		t.Error("the probes met no host, or no trunk that had gone")
	}
}

// useTap writes to an interface and reads from it for a while, and reports whether it was there to be opened.
func useTap(k *kernel.Kernel, name string) bool {
	taps, tap, err := lab.TapARP(k, name)
	if err != nil {
		return false
	}
	defer taps.Close()
	frame := bytes.Repeat([]byte{2}, 60)
	for range 32 {
		// Either may fail, since the interface may be down or gone.
		_ = tap.Write(frame)
		_, _ = tap.Read(func([]byte) {})
	}
	return true
}
