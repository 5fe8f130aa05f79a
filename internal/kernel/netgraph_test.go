package kernel_test

import (
	"errors"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func TestOnlyFreeBSD13IsFragile(t *testing.T) {
	for release, want := range map[int]bool{1204000: false, 1300139: true, 1305000: true, 1400097: false, 1500068: false} {
		fake := scripted.FromRouter(t, synth.QinQ(1, 0))
		fake.Time().OSRelDate = release
		socket, err := kernel.New(fake).Netgraph()
		if err != nil || socket.Fragile() != want {
			t.Errorf("release %d should give %t: %v", release, want, err)
		}
	}
}

// A kernel that is wrongly taken for a sturdy one can be made to hang.
func TestNetgraphIsNotOpenedOnAnUnknownRelease(t *testing.T) {
	fake := scripted.FromRouter(t, synth.QinQ(1, 0))
	fake.Before = func(call string) error {
		if call == "osreldate" {
			return kernel.ENOMEM
		}
		return nil
	}
	if _, err := kernel.New(fake).Netgraph(); !errors.Is(err, kernel.ENOMEM) || fake.Open != 0 {
		t.Errorf("%d sockets are open: %v", fake.Open, err)
	}
}
