//go:build freebsd

package lab

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// Address returns the nth address of 198.18.0.0/15, which is set aside for benchmarks.
func Address(n int) netip.Addr {
	return netip.AddrFrom4([4]byte{198, 18 + byte(n>>16&1), byte(n >> 8), byte(n)})
}

// Subscriber is a port with a /30, and the host at its far end.
type Subscriber struct {
	Port
	Router, Host netip.Addr
	HostMAC      parse.MAC
}

// These are the link-local addresses of every dual-stack subscriber's two ends.
var (
	Router6 = netip.MustParseAddr("fe80::1")
	Host6   = netip.MustParseAddr("fe80::2")
)

// Tags returns the circuit of the nth subscriber: a thousand to an outer tag.
func Tags(n int) (outer, inner uint16) { return uint16(101 + n/1000), uint16(2 + n%1000) }

// AddSubscriber makes the nth subscriber, who has not been heard yet.
func (l *Lab) AddSubscriber(n int) Subscriber {
	s := Subscriber{Port: l.AddPort(Tags(n)), Router: Address(4*n + 1), Host: Address(4*n + 2), HostMAC: HostMAC(n)}
	l.AddAddress(s.Name, netip.PrefixFrom(s.Router, 30))
	return s
}

// AddSubscribers makes subscribers, and returns once the kernel has heard each.
func (l *Lab) AddSubscribers(count int, dualStack bool) []Subscriber {
	subscribers := make([]Subscriber, count)
	for n := range subscribers {
		subscribers[n] = l.AddSubscriber(n)
		if dualStack {
			l.AddAddress(subscribers[n].Name, netip.PrefixFrom(Router6, 64))
			l.Do(l.Kernel.SetIPv6Disabled(subscribers[n].Name, false))
		}
	}
	l.Hear(subscribers, kernel.Inet)
	if dualStack {
		l.Hear(subscribers, kernel.Inet6)
	}
	return subscribers
}

// Hear greets the router from each subscriber, and again from any that it missed.
func (l *Lab) Hear(subscribers []Subscriber, family kernel.Family) {
	heard := map[string]bool{}
	for try := 0; l.err == nil; try++ {
		missing := 0
		for _, s := range subscribers {
			switch {
			case heard[string(s.HostMAC)]:
				continue
			case family == kernel.Inet:
				l.Greet(s.Port, s.HostMAC, s.Host, s.Router)
			default:
				l.Greet(s.Port, s.HostMAC, Host6, Router6)
			}
			missing++
			if missing%64 == 0 {
				time.Sleep(5 * time.Millisecond) // The pause lets the epair's queue drain, so that no frame is dropped.
			}
		}
		if missing == 0 {
			return
		}
		if try == 50 {
			l.Do(fmt.Errorf("the kernel did not learn %d of %d subscribers", missing, len(subscribers)))
		}
		time.Sleep(200 * time.Millisecond)
		dump, err := l.Kernel.Neighbors(family)
		l.Do(err)
		l.Do(join.EachNeighbor(dump, parse.Auto, func(n *parse.Neighbor) {
			heard[string(n.MAC)] = n.IP.Is4() || n.State == parse.NDReachable || n.State == parse.NDStale
		}))
	}
}
