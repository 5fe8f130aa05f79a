package kernel_test

import (
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func TestDepartures(t *testing.T) {
	fake := scripted.FromRouter(t, synth.QinQ(3, 0))
	d, err := kernel.New(fake).Departures()
	if err != nil {
		t.Fatal(err)
	}
	fake.Departed = []uint16{4}
	if !d.Stayed(3) || d.Stayed(4) {
		t.Errorf("only index 4 has gone, but 3 stayed: %v, and 4 stayed: %v", d.Stayed(3), d.Stayed(4))
	}
	fake.Before = func(string) error { return kernel.ENOBUFS }
	d.Stayed(3)
	fake.Before = nil
	if d.Stayed(3) {
		t.Error("an interface is said to have stayed, though news was lost")
	}
	d.Close()
	if fake.Open != 0 {
		t.Errorf("%d sockets are left open", fake.Open)
	}
	var unopened *kernel.Departures
	unopened.Close()
	if unopened.Stayed(3) {
		t.Error("an interface is said to have stayed, though nobody listened")
	}
}
