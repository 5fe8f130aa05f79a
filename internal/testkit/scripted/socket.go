package scripted

import (
	"bytes"
	"errors"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

type socket struct {
	*Kernel
	family               string
	buffer, fib          int
	queue                [][]byte
	listens, reportsLoss bool
	hearsRoutes          bool
	// heard counts the departures that this socket has had, or that came before it.
	heard int
}

// Socket implements [kernel.System].
func (k *Kernel) Socket(domain, _, _ int) (kernel.Socket, error) {
	family := map[int]string{afLocal: "local", afInet: "inet", afInet6: "inet6", afRoute: "route", afNetgraph: "netgraph", afNetlink: "netlink"}[domain]
	if err := k.call("open " + family); err != nil {
		return nil, err
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.Open++
	return &socket{Kernel: k, family: family, buffer: 20480, heard: len(k.Departed)}, nil
}

func (s *socket) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Open--
}

const solNetlink, soSetFIB, soRError = 270, 0x1014, 0x20000

func (s *socket) SetOption(level, name, value int) error {
	switch err := s.call("option " + s.family); {
	case err != nil:
		return err
	case level == solNetlink:
		const ipv4Routes = 7
		s.listens, s.hearsRoutes = true, s.hearsRoutes || value == ipv4Routes
	case name == soSetFIB:
		s.fib = value
	case name == soRError:
		s.reportsLoss = true
	case value > s.MaxSockBuf*8/9: // The kernel keeps a ninth of the limit for its own bookkeeping.
		return kernel.ENOBUFS
	default:
		s.buffer = value
	}
	return nil
}

func (s *socket) Receive(buf []byte, wait time.Duration) (int, error) {
	name, queue := "receive "+s.family, &s.queue
	if s.listens {
		name, queue = "poll events", &s.Events
		if wait > 0 {
			name = "wait for events"
		}
	}
	if s.hearsRoutes {
		name, queue = "poll routes", &s.RouteEvents
	}
	if err := s.call(name); err != nil {
		return 0, err
	}
	s.mu.Lock()
	for ; s.family == "route" && s.reportsLoss && s.heard < len(s.Departed); s.heard++ {
		s.queue = append(s.queue, synth.Departure(s.Departed[s.heard]))
	}
	s.mu.Unlock()
	for len(*queue) > 0 {
		datagram := (*queue)[0]
		*queue = (*queue)[1:]
		if datagram != nil {
			return copy(buf, datagram), nil
		}
		if s.reportsLoss {
			return 0, kernel.ENOBUFS
		}
	}
	return 0, kernel.ETIMEDOUT
}

func (s *socket) Send(msg, to []byte) error {
	if err := s.call("send " + s.family); err != nil {
		return err
	}
	switch s.family {
	case "netgraph":
		return s.askNode(msg, to)
	case "netlink":
		const typeAt, rtmGetLink = 4, 18
		if le.Uint16(msg[typeAt:]) == rtmGetLink {
			return s.dumpLinks(msg)
		}
		return s.dumpNeighbors(msg)
	}
	return s.findRoute(msg)
}

func (s *socket) askNode(msg, to []byte) error {
	const longestAddress, genericCookie, ngmShutdown = 34, 1137070366, 1
	s.mu.Lock()
	defer s.mu.Unlock()
	header, err := ngmsg.ParseHeader(msg)
	if err != nil || int(to[0]) != len(to) || len(to) > longestAddress || to[len(to)-1] != 0 {
		s.tb.Errorf("bad netgraph request to %q: %v", to, err)
	}
	var at ngbridge.Address
	at.Name, at.Hook, _ = strings.Cut(string(to[2:len(to)-1]), ":")
	if id, err := strconv.ParseUint(strings.Trim(at.Name, "[]"), 16, 32); at.Name == "." || err == nil && at.Name[0] == '[' {
		at.ID, at.Name = ngbridge.ID(id), ""
	}
	if header.Question == (ngmsg.Question{Cookie: genericCookie, Command: ngmShutdown}) {
		s.Changes = append(s.Changes, Change{Request: ngmShutdown, Arg: to})
		return nil
	}
	reply, err := s.Netgraph.Ask(at, header.Question)
	switch {
	case errors.Is(err, ngmsg.ErrTooBig), len(reply)+16 > s.buffer:
		return kernel.ENOBUFS
	case err != nil && !errors.Is(err, ngmsg.ErrPartialList):
		return kernel.ENOENT
	}
	reply = bytes.Clone(reply)
	le.PutUint32(reply[16:], header.Token)
	if s.Deliver != nil {
		s.queue = append(s.queue, s.Deliver(reply)...)
	} else {
		s.queue = append(s.queue, reply)
	}
	return nil
}

func (s *socket) dumpLinks(msg []byte) error {
	if le.Uint32(msg[20:]) != 0 || len(msg) > 32 || s.listens {
		s.tb.Errorf("RTM_GETLINK for one interface can panic the kernel, and no dump belongs on the event socket")
	}
	if err := s.call("links"); err != nil {
		return err
	}
	sequence := le.Uint32(msg[8:])
	for ifc := range s.tables.Interfaces.All() {
		s.queue = append(s.queue, synth.NetlinkDescription(sequence, ifc.Index, string(s.links[string(ifc.Name)].Description)))
	}
	s.queue = append(s.queue, synth.NetlinkStatus(parse.NetlinkDone, sequence, 0))
	return nil
}

func (s *socket) dumpNeighbors(msg []byte) error {
	if le.Uint16(msg[4:]) != 30 || s.listens {
		s.tb.Errorf("netlink request %d: only RTM_GETNEIGH is known to be safe, and not on the event socket", le.Uint16(msg[4:]))
	}
	sequence, index, dump := le.Uint32(msg[8:]), le.Uint16(msg[20:]), s.ARP
	if msg[16] == 28 {
		dump = s.NDP
	}
	s.queue = append(s.queue, synth.NetlinkStatus(parse.NetlinkDone, sequence+1, 0)) // This reply belongs to another request, and must be skipped.
	s.must(join.EachNeighbor(dump, parse.Auto, func(n *parse.Neighbor) {
		n.Expire = max(n.Expire, 0)
		if n.Expire != 0 && (n.IP.Is4() || n.Expire < 1e9) {
			n.Expire += s.Time().Unix - s.Time().Uptime
		}
		if n.Index == index {
			s.queue = append(s.queue, synth.NetlinkNeighbor(parse.NetlinkNewNeigh, sequence, *n))
		}
	}))
	s.queue = append(s.queue, synth.NetlinkStatus(parse.NetlinkDone, sequence, 0))
	return nil
}

func (s *socket) findRoute(msg []byte) error {
	ip, _ := netip.AddrFromSlice(msg[8:])
	var best parse.Route
	for routes := parse.NewScanner(s.routes[s.fib], parse.Auto); routes.Next(); {
		if route := routes.Route(); route.Prefix.Contains(ip) && route.Prefix.Bits() > best.Prefix.Bits() {
			best = route
		}
	}
	if !best.Prefix.IsValid() {
		return kernel.ESRCH
	}
	// The answer to another process comes first.
	other := synth.AMD64.AppendRoute(nil, parse.Route{Prefix: netip.PrefixFrom(ip, 0), Flags: parse.RouteReject})
	reply := synth.AMD64.AppendRoute(nil, best)
	copy(reply[16:], msg[:8])
	s.queue = append(s.queue, other, reply)
	return nil
}
