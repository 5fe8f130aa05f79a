package kernel_test

import (
	"bytes"
	"errors"
	"runtime"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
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

func TestEachPrefetchedQuestionGetsItsOwnReply(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	const gone = 7
	r := synth.QinQ(200, 0)
	fake := scripted.FromRouter(t, r)
	socket, err := kernel.New(fake).Netgraph()
	if err != nil {
		t.Fatal(err)
	}
	eifaces := r.Interfaces[len(r.Interfaces)-200:]
	var ids []ngmsg.ID
	for _, ifc := range eifaces {
		ids = append(ids, ifc.Node.ID)
	}
	ids[gone] = r.NextID + 1
	socket.Prefetch(ids, ngmsg.EifaceAddress)
	for i, id := range ids {
		reply, err := socket.Ask(ngmsg.Address{ID: id}, ngmsg.EifaceAddress)
		if i == gone && !errors.Is(err, ngmsg.ErrGone) || i != gone && !bytes.Contains(reply, append(bytes.Clone(eifaces[i].Name), eifaces[i].MAC...)) {
			t.Errorf("the node of %s answers %q, %v", eifaces[i].Name, reply, err)
		}
	}
	if fake.Open != 4 || fake.Count("send netgraph") != len(ids)+1 {
		t.Errorf("%d sockets sent %d questions", fake.Open, fake.Count("send netgraph"))
	}
	if _, err := socket.Ask(ngmsg.Address{}, ngmsg.ListTypes); err != nil || fake.Open != 1 {
		t.Errorf("%d sockets are open while the nodes are counted: %v", fake.Open, err)
	}
	socket.Prefetch(ids, ngmsg.EifaceAddress)
	if socket.Close(); fake.Open != 0 {
		t.Errorf("%d sockets stay open", fake.Open)
	}
}
