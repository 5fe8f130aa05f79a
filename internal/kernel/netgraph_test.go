package kernel_test

import (
	"bytes"
	"errors"
	"runtime"
	"slices"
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

// eifaces returns a router's socket, its ngeth, and the IDs of their nodes.
func eifaces(t *testing.T, count int) (*scripted.Kernel, *kernel.Netgraph, []*synth.Interface, []ngmsg.ID) {
	t.Helper()
	r := synth.QinQ(count, 0)
	fake := scripted.FromRouter(t, r)
	socket, err := kernel.New(fake).Netgraph()
	if err != nil {
		t.Fatal(err)
	}
	interfaces := r.Interfaces[len(r.Interfaces)-count:]
	var ids []ngmsg.ID
	for _, ifc := range interfaces {
		ids = append(ids, ifc.Node.ID)
	}
	return fake, socket, interfaces, ids
}

func TestEachPrefetchedQuestionGetsItsOwnReply(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	const gone, noNode = 7, 1 << 30
	for _, c := range []struct{ cpus, nodes, step, sockets int }{
		{1, 450, 1, 1}, {2, 63, 1, 1}, {2, 1000, 1, 2}, {8, 200, 1, 4}, {8, 1700, 1, 4},
		// In these, some of the nodes that were announced are passed over.
		{1, 450, 7, 1}, {2, 1000, 7, 2}, {8, 200, 199, 4},
	} {
		runtime.GOMAXPROCS(c.cpus)
		fake, socket, interfaces, ids := eifaces(t, c.nodes)
		ids[gone] = noNode
		socket.Prefetch(ids, ngmsg.EifaceAddress)
		questions := len(ids)
		for i := 0; i < len(ids); i += c.step {
			reply, err := socket.Ask(ngmsg.Address{ID: ids[i]}, ngmsg.EifaceAddress)
			if ifc := interfaces[i]; i == gone && !errors.Is(err, ngmsg.ErrGone) || i != gone && !bytes.Contains(reply, slices.Concat(ifc.Name, ifc.MAC)) {
				t.Errorf("%+v: the node of %s answers %q, %v", c, ifc.Name, reply, err)
			}
			if i == gone {
				questions++ // It is put again, to learn the error.
			}
		}
		sockets := fake.Open
		if socket.Close(); sockets != c.sockets || fake.Count("send netgraph") != questions {
			t.Errorf("%+v: %d sockets sent %d questions", c, sockets, fake.Count("send netgraph"))
		}
	}
}

func TestAnotherQuestionEndsAPrefetch(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(8))
	fake, socket, interfaces, ids := eifaces(t, 1000)
	ask := func(at int) []byte {
		reply, _ := socket.Ask(ngmsg.Address{ID: ids[at]}, ngmsg.EifaceAddress)
		return reply
	}
	socket.Prefetch(ids, ngmsg.EifaceAddress)
	ask(0)
	if _, err := socket.Ask(ngmsg.Address{}, ngmsg.ListTypes); err != nil || fake.Open != 1 {
		t.Errorf("%d sockets are open while the nodes are counted: %v", fake.Open, err)
	}
	interfaces[1].Name = []byte("renamed")
	if reply := ask(1); !bytes.Contains(reply, interfaces[1].Name) {
		t.Errorf("an old reply was left over: %q", reply)
	}
	socket.Prefetch(ids, ngmsg.EifaceAddress)
	reply, _ := socket.Ask(ngmsg.Address{ID: ids[0]}, ngmsg.ListHooks)
	if header, err := ngmsg.ParseHeader(reply); err != nil || header.Question != ngmsg.ListHooks {
		t.Errorf("the reply to another question is %+v: %v", header, err)
	}
	socket.Prefetch(ids, ngmsg.EifaceAddress)
	ask(0)
	if socket.Close(); fake.Open != 0 {
		t.Errorf("%d sockets stay open", fake.Open)
	}
}
