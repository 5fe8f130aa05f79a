//go:build freebsd

package livetest

import (
	"errors"
	"flag"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/lab"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
)

var churnTime = flag.Duration("churn", 30*time.Second, "how long interfaces are created and destroyed")

// churn creates and destroys interfaces. The nth is named cN, and its address,
// description and tag all follow from N, so that any row can be judged.
type churn struct {
	trunk string
	made  atomic.Int64
	stop  func()
}

const churnOuter, churnSpan = 300, 16000

func churnAddress(n int) netip.Addr { return lab.Address(1<<16 + 4*n + 1) }
func churnTag(n int) uint16         { return uint16(1 + n%4000) }

func startChurn(t *testing.T) *churn {
	l := newLab(t)
	if runtime.NumCPU() < 2 {
		t.Skip("races show only on two CPUs")
	}
	c := &churn{trunk: l.Trunk}
	var stopping atomic.Bool
	var group sync.WaitGroup
	group.Go(func() {
		var removals []func()
		for count := 0; !stopping.Load() && l.Err() == nil; count++ {
			removals = append(removals, c.add(l, count%churnSpan))
			if len(removals) > 6 {
				removals[0]()
				removals = removals[1:]
			}
			c.made.Add(1)
		}
		for _, remove := range removals {
			remove()
		}
	})
	c.stop = func() { stopping.Store(true); group.Wait() }
	t.Cleanup(c.stop)
	return c
}

func (c *churn) add(l *lab.Lab, n int) (remove func()) {
	name := fmt.Sprint("c", n)
	var first string
	if n%4 == 0 {
		var err error
		first, err = l.Kernel.Create("vlan", l.Trunk, churnTag(n))
		l.Do(err)
		remove = func() { l.Do(l.Kernel.Destroy(name)) }
	} else {
		port := l.AddPort(churnOuter, churnTag(n))
		first, remove = port.Name, func() { l.Do(l.Kernel.SetUp(name, false)); l.Remove(port.Node) }
	}
	if err := errors.Join(l.Kernel.Rename(first, name), l.Kernel.SetDescription(name, name)); err != nil {
		l.Do(fmt.Errorf("renaming %s to %s: %w", first, name, err))
	}
	l.AddAddress(name, netip.PrefixFrom(churnAddress(n), 30))
	return remove
}

// judge fails if a row about the churn says anything that is wrong. It may leave things unknown.
func (c *churn) judge(t *testing.T, r row) (judged bool) {
	t.Helper()
	var n int
	if ip, err := netip.ParseAddr(r.IP); err == nil && ip.Is4() && ip.As4()[1] == 19 {
		n = (int(ip.As4()[2])<<8 | int(ip.As4()[3])) / 4
	} else if _, err := fmt.Sscanf(r.Interface, "c%d", &n); err != nil {
		return false
	}
	name, circuit := fmt.Sprint("c", n), fmt.Sprintf("%s:%d.%d", c.trunk, churnOuter, churnTag(n))
	if n%4 == 0 {
		circuit = fmt.Sprintf("%s:%d", c.trunk, churnTag(n))
	}
	if r.Interface != "" && r.Interface != name || r.Description != "" && r.Description != name || r.Trunk != "" && r.circuit() != circuit {
		t.Errorf("%+v should be %s on %s", r, name, circuit)
	}
	return true
}

func TestNothingIsWrongUnderChurn(t *testing.T) {
	// These make a dump take a while, and make ngarp take the short cuts of a large router.
	l := newLab(t)
	l.AddSubscribers(200, false)
	for tag := range uint16(80) {
		name := l.Clone(fmt.Sprint(l.Trunk, ".", tag+1000))
		l.AddAddress(name, netip.PrefixFrom(lab.Address(1<<15+4*int(tag)+1), 30))
	}
	c := startChurn(t)
	file := filepath.Join(t.TempDir(), "capture.tgz")
	var runs, judged, unnamed, withCircuit int
	for end := time.Now().Add(*churnTime); time.Now().Before(end) && !t.Failed(); {
		newest := func() int { return int(c.made.Load()) % churnSpan }
		for _, command := range []func() string{
			func() string { return "list" },
			func() string { return "list 198.19.0.0/16" },
			func() string { return "list --no-netgraph" },
			func() string { return "nodes --sort description" },
			func() string { return fmt.Sprint("list -i c", newest()) },
			func() string { return fmt.Sprintf("list --circuit %s:%d", c.trunk, churnOuter) },
			func() string { return fmt.Sprintf("show c%d %v", newest(), churnAddress(newest())) },
			func() string { return "show " + c.trunk + ":" },
			func() string { return fmt.Sprint("list --route ", churnAddress(newest())) },
			func() string { ok(t, ngarp, "capture", "--routes", file); return "list --from " + file },
		} {
			for _, r := range rowsOf(t, strings.Fields(command())...) {
				if c.judge(t, r) {
					judged, unnamed, withCircuit = judged+1, unnamed+1-min(len(r.Interface), 1), withCircuit+min(len(r.Trunk), 1)
				}
			}
			runs++
		}
		for line := range strings.Lines(ok(t, ngarp, "arp", "-an")) {
			words := strings.Fields(line)
			c.judge(t, row{IP: strings.Trim(words[1], "()"), Interface: strings.TrimPrefix(words[5], "?")}) // A question mark is an unknown name.
		}
	}
	t.Logf("%d interfaces came and went; in %d runs, %d rows were about them: %d had no name, %d had a circuit", c.made.Load(), runs, judged, unnamed, withCircuit)
	if withCircuit == 0 {
		t.Error("no row had a circuit to judge")
	}
}

// A whole run of ngarp spends little of its time in any one call, so this makes
// each kind in a tight loop, aimed at the interfaces that are coming and going.
func TestTheKernelSurvivesEachCallUnderChurn(t *testing.T) {
	c := startChurn(t)
	k, err := kernel.Open()
	must(t, err)
	defer k.Close()
	departures, err := k.Departures()
	must(t, err)
	defer departures.Close()
	sharing, hasCARP := churnCARP(t)
	rounds, hits, states, shared := 0, 0, 0, 0
	for end := time.Now().Add(*churnTime); time.Now().Before(end); rounds++ {
		n := int(c.made.Load()) - rounds%8
		name := fmt.Sprint("c", max(n, 0)%churnSpan)
		index, err := k.Index(name)
		if err == nil {
			hits++
		}
		// Any of these may fail, since the interface may be gone.
		for _, index := range []uint16{index, uint16(1 + rounds%16)} {
			_, _ = k.Probe(index)
			_, _ = k.Interfaces(kernel.AnyFamily, index)
			_, _ = k.NeighborsOf(index, []kernel.Family{kernel.Inet, kernel.Inet6}[rounds/16%2])
			_, _ = k.CARPAddresses(index)
		}
		_, _ = k.Description(name)
		vlan := fmt.Sprint("c", max(n, 0)%churnSpan&^3)
		_, _, _ = k.VLAN(vlan)
		_, _ = k.Route(churnAddress(max(n, 0)%churnSpan), join.FIB{})
		_, _ = k.Route(churnAddress(max(n, 0)%churnSpan), join.KnownFIB(uint16(rounds%2)))
		routes, _ := k.RouteCount()
		_, _, _ = k.Routes(uint16(rounds%2), kernel.AnyFamily, routes)
		_, _ = k.NextHops(uint16(rounds%2), []kernel.Family{kernel.Inet, kernel.Inet6}[rounds/2%2])
		_, _ = k.FIB(name)
		_, _ = k.Capabilities(name)
		_, _ = k.LacksCarrier(name)
		_, _ = k.CARPState(name, churnVHID)
		if _, err := k.CARPState(sharing, churnVHID); err == nil {
			states++
		}
		if addresses, _ := k.CARPAddresses(0); len(addresses) > 0 {
			shared++
		}
		if index, err := k.Index(sharing); err == nil {
			_, _ = k.CARPAddresses(index)
		}
		_ = k.Parents([]string{vlan, vlan})
		departures.Stayed(index)
		links := k.RequestLinks()
		_, _ = k.Neighbors([]kernel.Family{kernel.Inet, kernel.Inet6}[rounds%2]) // A reading dumps these while the kernel writes the links.
		// Netlink's list of links calls into each driver, so a kernel that hangs must fail the test.
		if err := links.Each(func(uint16, []byte) {}); errors.Is(err, kernel.ETIMEDOUT) {
			t.Fatalf("the list of links: %v", err)
		}
	}
	t.Logf("%d rounds of calls, while %d interfaces came and went; CARP gave %d states and %d lists", rounds, c.made.Load(), states, shared)
	if hits == 0 {
		t.Error("no call met an interface of the churn")
	}
	if hasCARP && (states == 0 || shared == 0) {
		t.Error("no call met a virtual host")
	}
}

const churnVHID = 7

// churnCARP makes an interface with a CARP address come and go, if the kernel has CARP.
func churnCARP(t *testing.T) (name string, hasCARP bool) {
	name = newLab(t).Trunk + ".78"
	if run(t, "sysctl", "net.inet.carp.allow").status != 0 {
		return name, false
	}
	comeAndGo(t, fmt.Sprintf("ifconfig %[1]s create up; ifconfig %[1]s inet 198.18.78.1/24 vhid %[2]d pass x; ifconfig %[1]s destroy", name, churnVHID))
	return name, true
}

// A question that meets the end of a session can hang FreeBSD 13, and the end of a session is what wakes watch.
func TestTheKernelSurvivesQuestionsToSessionsThatEnd(t *testing.T) {
	l, server := newLab(t), newLab(t)
	startWatch(t)
	stopping, ended := make(chan struct{}), make(chan int)
	go func() {
		for count := 0; ; count++ {
			select {
			case <-stopping:
				ended <- count
				return
			default:
				server.DropSession(count, churnAddress(count%churnSpan))
			}
		}
	}()
	answered := 0
	// A session lasts so briefly that a slow machine may need longer to meet one.
	for end := time.Now().Add(*churnTime); time.Now().Before(end) || answered == 0 && time.Since(end) < time.Minute; {
		conn, err := l.Kernel.Netgraph()
		must(t, err)
		graph := ngbridge.New(conn, nil)
		for _, n := range graph.Nodes() {
			if n.Type == ngbridge.TypeIface && graph.NodePort(n).Circuit.Known() {
				answered++
			}
		}
		conn.Close()
	}
	close(stopping)
	t.Logf("%d sessions came and went, and a circuit was found %d times", <-ended, answered)
	if answered == 0 {
		t.Error("the questions met no session")
	}
}

// Changes go to interfaces of their own, since ifconfig too can race a destroy. Duplicate
// address detection is off, because its timer can panic FreeBSD 14.0 when the interface goes.
func TestChangesSurviveChurn(t *testing.T) {
	l := newLab(t)
	l.Adopt("lab1")
	c := startChurn(t)
	batch := strings.Repeat("create lab0 vlan 8 vlandev "+l.Trunk+" up mtu 1400 name lab1 description x inet 198.18.0.1/24 inet 198.18.1.1/24\n"+
		"set lab1 inet6 no_dad inet6 -ifdisabled inet6 2001:db8::1 inet6 2001:db8::1 -alias inet 198.18.1.1 -alias inet6 ifdisabled down\ndestroy lab1\n", 10)
	file := filepath.Join(t.TempDir(), "batch")
	must(t, os.WriteFile(file, []byte(batch), 0o600))
	runs := 0
	for end := time.Now().Add(*churnTime); time.Now().Before(end); runs++ {
		ok(t, ngarp, "iface", "batch", file)
		ok(t, ngarp, "iface", "destroy", l.AddPort(100, 2).Name)
	}
	t.Logf("%d batches, while %d interfaces came and went", runs, c.made.Load())
}
