package kernel

import (
	"errors"
	"net/netip"
	"os"
	"time"

	"github.com/ngarp/ngarp/parse"
)

// Route returns the route that the kernel would take to an address, if any.
func (k *Kernel) Route(ip netip.Addr) (routes []parse.Route, err error) {
	// The reply goes to every routing socket along with all other news, and a
	// burst of that can push it out of ours.
	for sequence := 1; sequence <= 3; sequence++ {
		if routes, err = k.askRoute(ip, sequence); !errors.Is(err, ETIMEDOUT) && !errors.Is(err, ENOBUFS) {
			break
		}
	}
	if errors.Is(err, ESRCH) || errors.Is(err, ENETUNREACH) || errors.Is(err, EHOSTUNREACH) || errors.Is(err, EAFNOSUPPORT) {
		return nil, nil
	}
	return routes, describe("the route to "+ip.String(), err)
}

func (k *Kernel) askRoute(ip netip.Addr, sequence int) ([]parse.Route, error) {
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
	growReceiveBuffer(s, 256<<10)
	if err := send(s, request, nil); err != nil {
		return nil, err
	}
	buf := make([]byte, 8<<10)
	for deadline := time.Now().Add(replyWait); time.Now().Before(deadline); {
		reply, err := receive(s, buf, time.Until(deadline))
		if err != nil {
			return nil, err
		}
		const pidAt, sequenceAt = 16, 20
		if len(reply) < sequenceAt+4 || parse.Type(reply[3]) != parse.TypeGet ||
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
