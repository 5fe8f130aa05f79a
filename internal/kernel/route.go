package kernel

import (
	"errors"
	"net/netip"
	"os"
	"time"

	"github.com/ngarp/ngarp/parse"
)

// routingDatagram is more than any message on a routing socket has.
const routingDatagram = 8 << 10

// Route returns the route that the kernel would take to an address in the caller's FIB, if any.
func (k *Kernel) Route(ip netip.Addr) ([]parse.Route, error) { return k.route(ip, nil) }

// RouteIn returns the route that the kernel would take to an address in one FIB, if any.
func (k *Kernel) RouteIn(fib uint16, ip netip.Addr) ([]parse.Route, error) { return k.route(ip, &fib) }

func (k *Kernel) route(ip netip.Addr, fib *uint16) (routes []parse.Route, err error) {
	// The reply goes to every routing socket along with all other news, and a
	// burst of that can push it out of ours.
	const mostTries = 3
	for sequence := 1; sequence <= mostTries; sequence++ {
		routes, err = k.askRoute(ip, fib, sequence)
		if !errors.Is(err, ETIMEDOUT) && !errors.Is(err, ENOBUFS) {
			break
		}
	}
	if errors.Is(err, ESRCH) || errors.Is(err, ENETUNREACH) || errors.Is(err, EHOSTUNREACH) || errors.Is(err, EAFNOSUPPORT) {
		return nil, nil
	}
	return routes, describe("the route to "+ip.String(), err)
}

func (k *Kernel) askRoute(ip netip.Addr, fib *uint16, sequence int) ([]parse.Route, error) {
	pid := os.Getpid()
	request, err := k.sys.RouteRequest(ip, pid, sequence)
	if err != nil {
		return nil, err
	}
	s, err := k.socket(routing, raw, 0)
	if err != nil {
		return nil, err
	}
	defer s.Close()
	const roomForNews = 256 << 10
	growReceiveBuffer(s, roomForNews)
	if fib != nil {
		if err := uninterrupted(func() error { return s.SetOption(socketLevel, useFIB, int(*fib)) }); err != nil {
			return nil, err
		}
	}
	if err := send(s, request, nil); err != nil {
		return nil, err
	}
	buf := make([]byte, routingDatagram)
	for deadline := time.Now().Add(replyWait); time.Now().Before(deadline); {
		reply, err := receive(s, buf, time.Until(deadline))
		if err != nil {
			return nil, err
		}
		const typeAt, pidAt, sequenceAt = 3, 16, 20 // These are offsets in struct rt_msghdr.
		if len(reply) < sequenceAt+4 || parse.Type(reply[typeAt]) != parse.TypeGet ||
			le.Uint32(reply[pidAt:]) != uint32(pid) || le.Uint32(reply[sequenceAt:]) != uint32(sequence) {
			continue
		}
		messages := parse.NewScanner(reply, parse.Auto)
		if !messages.Next() {
			return nil, messages.Err()
		}
		return []parse.Route{messages.Route()}, nil
	}
	return nil, ETIMEDOUT
}
