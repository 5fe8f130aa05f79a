//go:build freebsd

package livetest

import (
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/lab"
	"github.com/ngarp/ngarp/ngbridge"
)

func TestShowFindsTheUsersOfARealMPD(t *testing.T) {
	l := newLab(t)
	if !lab.HasMPD() {
		t.Skip("mpd5 or jail is not installed")
	}
	trunk, users := l.AddMPD(4, t.TempDir())
	must(t, l.Err())
	for _, user := range users {
		for _, key := range []string{user.User, user.Address.String()} {
			if rows := rowsOf(t, "show", key); len(rows) != 1 || rows[0].Description != user.User || rows[0].circuit() != fmt.Sprint(trunk, ":", lab.SessionTag) {
				t.Errorf("%s: %+v", key, rows)
			}
		}
	}
}

func TestALaggWithNoLivePortIsDown(t *testing.T) {
	l := newLab(t)
	lagg, port := l.Clone("lagg"), l.Clone("epair")
	vlan := l.Clone(lagg + ".5")
	must(t, l.Err())
	ok(t, "ifconfig", port, "up")
	ok(t, "ifconfig", lagg, "laggproto", "failover", "laggport", port, "up")
	ok(t, "ifconfig", vlan, "inet", "198.18.0.1/30", "up")
	for _, state := range []string{"up", "down"} {
		ok(t, "ifconfig", port, state)
		time.Sleep(time.Second) // The lagg hears of its port through a task of the kernel's.
		for _, command := range []string{"list 198.18.0.1", "list -i " + vlan, "show " + vlan} {
			if rows := rowsOf(t, strings.Fields(command)...); len(rows) == 0 || rows[0].Link != state {
				t.Errorf("with the port %s, %s gives %+v", state, command, rows)
			}
		}
	}
}

// comeAndGo runs a script over and over, until the test ends.
func comeAndGo(t *testing.T, script string) {
	var group sync.WaitGroup
	done := make(chan struct{})
	group.Go(func() {
		for {
			select {
			case <-done:
				return
			default:
			}
			if output, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, output)
				return
			}
		}
	})
	t.Cleanup(func() { close(done); group.Wait() })
}

// The questions to bridges, groups, shapers, filters and tunnels must be safe while those are made and destroyed.
func TestTheKernelSurvivesQuestionsToWhatIsGoing(t *testing.T) {
	l := newLab(t)
	startChurn(t)
	comeAndGo(t, fmt.Sprintf(`
		ifconfig bridge77 create up; ifconfig %[1]s.77 create up; ifconfig bridge77 addm %[1]s.77
		ifconfig bridge77 static %[1]s.77 02:00:00:00:00:77
		ifconfig lagg77 create up
		{ cat <<-END; sleep 0.2; echo shutdown car77:upper.original.upper; echo shutdown car77:upper; echo shutdown .:c; echo shutdown l2tp77:; } | ngctl -f -
			mkpeer car a lower
			name .:a car77
			mkpeer car77: vlan_rotate upper ordered
			mkpeer car77:upper pipe original lower
			mkpeer car77:upper.original vlan upper downstream
			mkpeer bpf c ppp
			mkpeer .:c hole iface x
			mkpeer l2tp b ctrl
			name .:b l2tp77
			mkpeer l2tp77: ksocket lower inet/dgram/udp
			msg l2tp77:lower connect inet/127.0.0.1:1701
		END
		ifconfig %[1]s.77 destroy; ifconfig bridge77 destroy; ifconfig lagg77 destroy`, l.Trunk))
	k, err := kernel.Open()
	must(t, err)
	defer k.Close()
	hosts, met := 0, map[ngbridge.NodeType]int{}
	for end := time.Now().Add(*churnTime); time.Now().Before(end) && !t.Failed(); {
		found, _ := k.BridgeHosts("bridge77") // Any of these may fail, since the bridge may be gone.
		_, _ = k.BridgeMembers("bridge77")
		_, _ = k.LacksCarrier("lagg77")
		_, _ = k.Capabilities("lagg77")
		_, _ = k.VLANNames(1 + hosts%1000)
		conn, err := k.Netgraph()
		must(t, err)
		graph := ngbridge.New(conn, nil)
		graph.Survey()
		for _, n := range graph.Nodes() {
			met[n.Type]++
		}
		conn.Close()
		hosts += len(found)
		if errors.Is(graph.Err(), kernel.ETIMEDOUT) {
			t.Logf("a node went without answering: %v", graph.Err())
		}
	}
	t.Logf("a bridge's table was read %d times, and these nodes were met: %v", hosts, met)
	if min(hosts, met["ksocket"], met["pipe"], met["bpf"], met[ngbridge.TypeVLAN]) == 0 {
		t.Error("the questions did not meet what they were meant for")
	}
}
