// Package scripted is a kernel for tests. It serves recorded bytes through the
// bare system calls, with FreeBSD's quirks, and fails where a test tells it to.
package scripted

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/netgraph/ngrecord"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

var le = binary.LittleEndian

// These are FreeBSD's numbers for the address families.
const (
	afUnspec, afLocal, afInet, afInet6     = 0, 1, 2, 28
	afRoute, afLink, afNetgraph, afNetlink = 17, 18, 32, 38
)

// Kernel is a [kernel.System].
type Kernel struct {
	// Before runs ahead of each call. It may change the Kernel, or return the call's error.
	Before func(call string) error
	// Deliver, if set, turns a netgraph reply into the datagrams that arrive.
	Deliver func(reply []byte) [][]byte
	// SilentCut makes a dump that does not fit succeed, cut short.
	SilentCut bool
	// Events are queued for a netlink listener. A nil one is an overflow.
	Events [][]byte
	// RouteEvents are the same for a listener to routes.
	RouteEvents [][]byte
	// Wire gets each frame that is written to a trunk, and returns those that come back. Without it, there is no BPF.
	Wire func(trunk string, frame []byte) [][]byte
	// Unreached are the indexes of the interfaces that miss what comes back. Every other counts all of it.
	Unreached []uint16
	replies   uint64
	// Meanwhile, if set, runs in each sleep. It may change the Kernel.
	Meanwhile func(slept time.Duration)
	slept     time.Duration

	ARP, NDP, InterfaceList []byte
	Netgraph                ngbridge.Conn
	MaxSockBuf              int
	// BGPRoutes is a number of IPv4 routes that FIB 0 is counted to have, besides those that it serves.
	BGPRoutes int
	// Settings are the sysctls that are read by name.
	Settings map[string]uint32
	// Departed are the indexes whose departure a routing socket will hear of.
	Departed []uint16

	Calls   []string
	Changes []Change
	Open    int // Open counts the sockets that are not closed.

	// mu guards Calls, Open, Departed and Netgraph, since nodes and the parents of VLANs are asked side by side.
	mu     sync.Mutex
	tb     testing.TB
	tables source.Tables
	links  map[string]capture.Link
	// truth tells which interfaces an eiface node made. It is built on first use.
	truth  *ngbridge.Graph
	routes [][]byte // routes has the dump of each FIB.
}

// Change is an ioctl that would have changed an interface.
type Change struct {
	Request   uint32
	Arg, Data []byte
}

// FromFolder returns the kernel that a recording was made from.
func FromFolder(tb testing.TB, path string) *Kernel {
	tb.Helper()
	k, r := &Kernel{tb: tb, MaxSockBuf: 2 << 20}, new(capture.Recording)
	k.must(r.AddPath(path))
	k.serve(r)
	return k
}

// FromRouter returns the kernel of a made-up router.
func FromRouter(tb testing.TB, router *synth.Router) *Kernel {
	tb.Helper()
	k := &Kernel{tb: tb, MaxSockBuf: 2 << 20}
	k.Become(router)
	return k
}

// Become replaces all that the kernel holds.
func (k *Kernel) Become(router *synth.Router) {
	r := new(capture.Recording)
	k.must(r.AddBytes("router", synth.Tar(router.Files())))
	k.serve(r)
	k.Netgraph = &synth.Conn{Router: router, Own: router.NextID}
}

func (k *Kernel) must(err error) {
	k.tb.Helper()
	if err != nil {
		k.tb.Fatal(err)
	}
}

func (k *Kernel) serve(r *capture.Recording) {
	contents, err := r.Contents()
	k.must(err)
	tables, lookups, err := r.Read(source.Plan{})
	k.must(err)
	files := contents.Files
	replay, err := ngrecord.FromRecording(files[capture.Netgraph])
	k.must(err)
	k.tables, k.ARP, k.NDP, k.InterfaceList, k.Netgraph = tables, files[capture.ARP], files[capture.NDP], files[capture.InterfaceList], replay

	var links []capture.Link
	k.must(json.Unmarshal(files[capture.Links], &links))
	k.links, k.truth = map[string]capture.Link{}, nil
	for _, link := range links {
		k.links[string(link.Name)] = link
	}
	k.routes = [][]byte{nil}
	for _, dump := range lookups.RouteDumps(join.FIB{}, nil) {
		k.routes = append(k.routes, make([][]byte, int(dump.FIB)+1-len(k.routes))...)
		k.routes[dump.FIB] = dump.Data
	}
	if k.Settings == nil {
		k.Settings = map[string]uint32{"security.jail.jailed": 0, "security.jail.vnet": 0}
	}
	k.Settings["net.fibs"] = uint32(len(k.routes))
}

// Setting implements [kernel.System].
func (k *Kernel) Setting(name string) (uint32, error) {
	if err := k.call(name); err != nil {
		return 0, err
	}
	return k.setting(name)
}

func (k *Kernel) setting(name string) (uint32, error) {
	if name == "vm.uma.rtentry.stats.current" {
		return k.routeCount(), nil
	}
	value, exists := k.Settings[name]
	if !exists {
		return 0, kernel.ENOENT
	}
	return value, nil
}

// Time returns the kernel's clocks and release, to read or to set.
func (k *Kernel) Time() *join.Clock { return &k.tables.Clock }

// Count returns how often a call was made.
func (k *Kernel) Count(call string) (n int) {
	for _, made := range k.Calls {
		if made == call {
			n++
		}
	}
	return n
}

func (k *Kernel) call(name string) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.Calls = append(k.Calls, name)
	if k.Before != nil {
		return k.Before(name)
	}
	return nil
}

// Clock implements [kernel.System].
func (k *Kernel) Clock() (uptime, unix int64, err error) {
	err = k.call("clock")
	slept := int64(k.slept / time.Second)
	return k.Time().Uptime + slept, k.Time().Unix + slept, err
}

// SinceBoot implements [kernel.System].
func (k *Kernel) SinceBoot() time.Duration {
	return time.Duration(k.Time().Uptime)*time.Second + k.slept
}

// Sleep implements [kernel.System]. It returns at once, with the clock moved on.
func (k *Kernel) Sleep(_ context.Context, d time.Duration) {
	if d <= 0 {
		return
	}
	k.slept += d
	if k.Meanwhile != nil {
		k.Meanwhile(d)
	}
}

// RouteRequest implements [kernel.System].
func (k *Kernel) RouteRequest(ip netip.Addr, pid, sequence int) ([]byte, error) {
	return append(le.AppendUint32(le.AppendUint32(nil, uint32(pid)), uint32(sequence)), ip.AsSlice()...), nil
}

// Sysctl implements [kernel.System].
func (k *Kernel) Sysctl(mib []int32, buf []byte) (int, error) {
	name, value := k.lookUp(mib)
	if buf == nil {
		name = "size of " + name
	}
	if err := k.call(name); err != nil {
		return 0, err
	}
	data, err := value()
	if err != nil || buf == nil {
		return len(data), err
	}
	// What lies past the returned length is left over from an earlier walk.
	n := copy(buf, data)
	copy(buf[n:], data)
	if n < len(data) && !k.SilentCut {
		return n, kernel.ENOMEM
	}
	return n, nil
}

func (k *Kernel) lookUp(mib []int32) (name string, value func() ([]byte, error)) {
	of := func(data *[]byte) func() ([]byte, error) { return func() ([]byte, error) { return *data, nil } }
	number := func(n int) func() ([]byte, error) {
		return func() ([]byte, error) { return le.AppendUint32(nil, uint32(n)), nil }
	}
	// These are the numbers in the names of sysctls. They are written out again from
	// FreeBSD's headers, so that a wrong one in package kernel fails a test.
	const (
		ctlKern, ctlNet, ctlHW                     = 1, 4, 6
		netRTDump, netRTFlags, netRTIfList         = 1, 2, 3
		netRTNhop, netRTNhgrp                      = 6, 7
		netRTIfListL                               = 5
		rtfLLInfo                                  = 0x400
		ifmibSystem, ifmibIfCount                  = 1, 1
		ifmibIfData, ifdataGeneral                 = 2, 1
		kernOSRelease, kernHostname, kernOSRelDate = 2, 10, 24
		kernIPC, kipcMaxSockBuf                    = 30, 1
		hwMachineArch                              = 11
	)
	switch starts := func(prefix ...int32) bool { return slices.Equal(mib[:min(len(mib), len(prefix))], prefix) }; {
	case starts(ctlNet, afRoute, 0, afInet, netRTFlags, rtfLLInfo):
		return "arp", of(&k.ARP)
	case starts(ctlNet, afRoute, 0, afInet6, netRTFlags, rtfLLInfo):
		return "ndp", of(&k.NDP)
	case starts(ctlNet, afRoute, 0) && mib[4] == netRTDump:
		name = "routes"
		if k.BGPRoutes > 0 && mib[6] == 0 && mib[3] != afInet6 {
			name = "BGP routes"
		}
		return name, func() ([]byte, error) { return k.routesOf(mib[6], mib[3]), nil }
	case starts(ctlNet, afRoute, 0) && mib[4] == netRTNhop:
		return "next hops", func() ([]byte, error) { return k.nextHopsOf(mib[6], mib[3]), nil }
	case starts(ctlNet, afRoute, 0) && mib[4] == netRTNhgrp:
		return "groups of next hops", of(new([]byte))
	case starts(ctlNet, afRoute, 0) && mib[4] == netRTIfList:
		name = "interfaces"
		if mib[5] != 0 {
			name = "one interface"
		}
		return name, func() ([]byte, error) { return k.interfaces(mib[3], uint16(mib[5])), nil }
	case starts(ctlNet, afRoute, 0) && mib[4] == netRTIfListL:
		return "addresses with vhids", of(new([]byte))
	case starts(ctlNet, afLink, 0, ifmibIfData) && mib[5] == ifdataGeneral:
		return "ifdata", func() ([]byte, error) { return k.ifdata(uint16(mib[4])) }
	case starts(ctlNet, afLink, 0, ifmibSystem, ifmibIfCount):
		return "ifcount", number(k.tables.Interfaces.Len())
	case starts(ctlKern, kernOSRelDate):
		return "osreldate", number(k.Time().OSRelDate)
	case starts(ctlKern, kernIPC, kipcMaxSockBuf):
		return "maxsockbuf", number(k.MaxSockBuf)
	case starts(ctlKern, kernHostname), starts(ctlKern, kernOSRelease), starts(ctlHW, hwMachineArch):
		return "identity", func() ([]byte, error) { return []byte("scripted\x00"), nil }
	}
	// Any other sysctl fails the test, because some can panic a real kernel, such as the one for a driver's name.
	k.tb.Errorf("sysctl %v is not known to be safe", mib)
	return fmt.Sprint(mib), func() ([]byte, error) { return nil, kernel.ENOENT }
}

func (k *Kernel) interfaces(family int32, index uint16) (dump []byte) {
	const indexAt = 12 // The records of an interface and of an address both have the index here.
	const inPacketsAt = 40
	for s := parse.NewScanner(k.InterfaceList, parse.Auto); s.Next(); {
		ip := s.Address().Prefix.Addr()
		inFamily := s.Kind() == parse.KindInterface || family == afUnspec || family == afInet && ip.Is4() || family == afInet6 && ip.Is6()
		if inFamily && (index == 0 || le.Uint16(s.Bytes()[indexAt:]) == index) {
			dump = append(dump, s.Bytes()...)
			if record := dump[len(dump)-len(s.Bytes()):]; s.Kind() == parse.KindInterface && !slices.Contains(k.Unreached, le.Uint16(record[indexAt:])) {
				le.PutUint64(record[inPacketsAt:], le.Uint64(record[inPacketsAt:])+k.replies)
			}
		}
	}
	return dump
}

func (k *Kernel) ifdata(index uint16) ([]byte, error) {
	ifc := k.tables.Interfaces.ByIndex(index)
	if ifc == nil {
		return nil, kernel.ENOENT
	}
	return synth.AMD64.IfMIB(ifc.Interface), nil
}
