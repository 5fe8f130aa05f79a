package kernel

import (
	"errors"
	"net/netip"
	"os"
	"time"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// routingDatagram is more than any message on a routing socket has.
const routingDatagram = 8 << 10

// Route returns the message with the route that the kernel would take to an address, or nil
// if there is none. An unknown fib stands for the caller's own.
func (k *Kernel) Route(ip netip.Addr, fib join.FIB) (reply []byte, err error) {
	// The reply goes to every routing socket along with all other news, and a
	// burst of that can push it out of ours.
	const mostTries = 3
	for sequence := 1; sequence <= mostTries; sequence++ {
		reply, err = k.askRoute(ip, fib, sequence)
		if !errors.Is(err, ETIMEDOUT) && !errors.Is(err, ENOBUFS) {
			break
		}
	}
	if errors.Is(err, ESRCH) || errors.Is(err, ENETUNREACH) || errors.Is(err, EHOSTUNREACH) || errors.Is(err, EAFNOSUPPORT) {
		return nil, nil
	}
	return reply, describe("the route to "+ip.String(), err)
}

func (k *Kernel) askRoute(ip netip.Addr, fib join.FIB, sequence int) ([]byte, error) {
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
	if fib.Known {
		if err := uninterrupted(func() error { return s.SetOption(socketLevel, useFIB, int(fib.Number)) }); err != nil {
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
		return messages.Bytes(), nil
	}
	return nil, ETIMEDOUT
}
