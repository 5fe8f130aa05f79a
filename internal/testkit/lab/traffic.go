//go:build freebsd

package lab

import (
	"encoding/binary"
	"fmt"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/net/icmp"
	"golang.org/x/net/ipv4"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/ngbridge"
)

// FrameSize is the bytes of each frame of a [Stream], with its Ethernet header and without its tags.
const FrameSize = 1000

const ethernetHeaderSize = 14

// Stream sends frames at a steady rate. It follows the clock, and so makes up for a delay.
type Stream struct {
	sent atomic.Uint64
	// Stop returns once the last frame is sent.
	Stop func()
}

// Sent returns how many frames have been sent so far.
func (s *Stream) Sent() uint64 { return s.sent.Load() }

func (l *Lab) startStream(perSecond int, send func() error) *Stream {
	s := &Stream{Stop: func() {}}
	if l.err != nil {
		return s
	}
	var stopping atomic.Bool
	var group sync.WaitGroup
	group.Go(func() {
		var tried uint64
		for start := time.Now(); !stopping.Load(); time.Sleep(20 * time.Millisecond) {
			for due := uint64(time.Since(start).Seconds() * float64(perSecond)); tried < due; tried++ {
				if send() == nil {
					s.sent.Add(1)
				}
			}
		}
	})
	s.Stop = func() { stopping.Store(true); group.Wait() }
	return s
}

// StreamIn sends from a port's host. The frames are of a type that the router counts and then discards.
func (l *Lab) StreamIn(p Port, perSecond int) *Stream {
	const typeExperimental = 0x88b5
	frame := taggedFrame(p, broadcast, HostMAC(0), typeExperimental, make([]byte, FrameSize-ethernetHeaderSize))
	return l.startStream(perSecond, func() error { return l.wire.write(frame) })
}

// StreamOut sends pings from the router to a host, which answers if it is a real one.
func (l *Lab) StreamOut(host netip.Addr, perSecond int) *Stream {
	const icmpHeaderSize = 8
	ping := icmp.Message{Type: ipv4.ICMPTypeEcho, Body: &icmp.Echo{Data: make([]byte, FrameSize-ethernetHeaderSize-ipv4.HeaderLen-icmpHeaderSize)}}
	packet, err := ping.Marshal(nil)
	l.Do(err)
	conn, err := net.Dial("ip4:icmp", host.String())
	l.Do(err)
	if err == nil {
		l.cleanups = append(l.cleanups, conn.Close)
	}
	return l.startStream(perSecond, func() error {
		_, err := conn.Write(packet)
		return err
	})
}

// Shape puts an ng_car below a port's node, which may be of another Lab. The limits are in bits a second.
func (l *Lab) Shape(node ngbridge.ID, in, out uint64) ngbridge.ID {
	links, err := l.conn.Links(node)
	l.Do(err)
	if l.err == nil && (len(links) != 1 || links[0].Peer.Type != ngbridge.TypeVLAN) {
		l.err = fmt.Errorf("node %x does not hang on an ng_vlan node", uint32(node))
	}
	if l.err != nil {
		return 0
	}
	vlan, hook := links[0].Peer.ID, links[0].PeerHook
	var tag uint16
	_, err = fmt.Sscanf(hook, "v%d", &tag)
	l.Do(err)
	l.Do(l.conn.RemoveHook(vlan, hook))
	car := ngbridge.Address{ID: l.tagged(vlan, tag, "car", "lower")}
	l.join(car, "upper", ngbridge.Address{ID: node}, "ether")
	l.tell(car, ngmsg.Question{Cookie: ngmsg.CarConfig.Cookie, Command: 5}, policer(in), policer(out))
	delete(l.nodes, car.ID) // It goes with its two neighbors, and must stay for as long as they do.
	return car.ID
}

// policer returns a struct ng_car_hookconf that drops what is over a rate, after a burst of half a second.
func policer(rate uint64) []byte {
	const forward, drop, singleRate = 1, 2, 0
	conf, _ := binary.Append(nil, binary.LittleEndian, []uint64{rate / 16, 0, rate, 0}) // Numbers always encode.
	return append(conf, forward, drop, drop, singleRate, 0, 0, 0, 0)
}
