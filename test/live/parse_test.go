//go:build freebsd

package livetest

import (
	"fmt"
	"net/netip"
	"testing"

	"golang.org/x/net/route"
	"golang.org/x/sys/unix"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/parse"
)

func addressOf(a route.Addr) any {
	switch a := a.(type) {
	case *route.Inet4Addr:
		return netip.AddrFrom4(a.IP)
	case *route.Inet6Addr:
		return netip.AddrFrom16(a.IP)
	case *route.LinkAddr:
		return parse.MAC(a.Addr)
	}
	return nil
}

func viewByRoute(t *testing.T, dump []byte) (view []string) {
	messages, err := route.ParseRIB(route.RIBTypeRoute, dump)
	must(t, err)
	for _, m := range messages {
		switch m := m.(type) {
		case *route.RouteMessage:
			if m.Flags&int(parse.RouteLLInfo) != 0 {
				view = append(view, fmt.Sprint(m.Index, m.Flags, addressOf(m.Addrs[unix.RTAX_DST]), addressOf(m.Addrs[unix.RTAX_GATEWAY])))
			} else {
				view = append(view, fmt.Sprint(m.Flags, addressOf(m.Addrs[unix.RTAX_DST])))
			}
		case *route.InterfaceMessage:
			view = append(view, fmt.Sprint(m.Index, m.Flags, m.Name, addressOf(m.Addrs[unix.RTAX_IFP])))
		case *route.InterfaceAddrMessage:
			view = append(view, fmt.Sprint(m.Index, addressOf(m.Addrs[unix.RTAX_IFA])))
		}
	}
	return view
}

func viewByParse(t *testing.T, dump []byte) (view []string) {
	s := parse.NewScanner(dump, parse.Auto)
	for s.Next() {
		switch n, r, i, a := s.Neighbor(), s.Route(), s.Interface(), s.Address(); s.Kind() {
		case parse.KindNeighbor:
			view = append(view, fmt.Sprint(n.Index, n.Flags, n.IP, n.MAC))
		case parse.KindRoute:
			view = append(view, fmt.Sprint(r.Flags, r.Prefix.Addr()))
		case parse.KindInterface:
			view = append(view, fmt.Sprint(i.Index, i.Flags, string(i.Name), i.MAC))
		default:
			view = append(view, fmt.Sprint(a.Index, a.Prefix.Addr()))
		}
	}
	must(t, s.Err())
	return view
}

func TestParseAgreesWithXNetRoute(t *testing.T) {
	l := newLab(t)
	l.AddSubscribers(20, true)
	for _, read := range []func() ([]byte, error){
		func() ([]byte, error) { return l.Kernel.Neighbors(kernel.Inet) },
		func() ([]byte, error) { return l.Kernel.Neighbors(kernel.Inet6) },
		func() ([]byte, error) { return l.Kernel.Interfaces(kernel.AnyFamily, 0) },
		func() ([]byte, error) { dump, _, err := l.Kernel.Routes(0, kernel.AnyFamily, 0); return dump, err },
	} {
		dump, err := read()
		must(t, err)
		want := viewByRoute(t, dump)
		recorded.Same(t, viewByParse(t, dump), want)
		if len(want) < 40 {
			t.Errorf("only %d records were compared", len(want))
		}
	}
}

// BenchmarkParse reads the same live ARP table with both parsers.
func BenchmarkParse(b *testing.B) {
	l := newLab(b)
	l.AddSubscribers(1000, false)
	dump, err := l.Kernel.Neighbors(kernel.Inet)
	must(b, err)
	for name, read := range map[string]func() int{
		"ngarp": func() (records int) {
			s := parse.NewScanner(dump, parse.Auto)
			for s.Next() {
				records += min(int(s.Neighbor().Index), 1)
			}
			return records
		},
		"x-net-route": func() int {
			messages, err := route.ParseRIB(route.RIBTypeRoute, dump)
			must(b, err)
			return len(messages)
		},
	} {
		b.Run(name, func(b *testing.B) {
			records := 0
			b.ReportAllocs()
			for b.Loop() {
				records += read()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(records), "ns/record")
		})
	}
}
