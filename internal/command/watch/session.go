package watch

import (
	"net/netip"
	"time"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// A PPP server such as mpd5 gives an interface its address first. Then it runs the
// operator's script, and only then puts the user's name into the description, which
// the kernel does not announce. Until then a reused interface has the last user's name.
const (
	// secondLook is when a new session's description is asked for again.
	secondLook = time.Second
	// sessionSettles is when it is asked for a last time, and is accepted even if it has not changed.
	sessionSettles = 5 * time.Second
)

// session is what a point-to-point interface needs to tell one caller from the next.
type session struct {
	// ipv6 holds the interface's own IPv6 addresses, which are the only sign of a session that has no IPv4.
	ipv6 map[netip.Addr]bool
	// The session began after notBefore, and was noticed at began.
	notBefore, began time.Time
	isProvisional    bool
	// lastRead is the description as the kernel last gave it, and previous is what that was when the session began.
	lastRead, previous string
	// ended is when the end of the last session was noticed, and is zero once the description has been read after that.
	ended time.Time
	// followsUnread says that the last description of the session before may never have been read.
	followsUnread bool
}

func (s *session) begin(notBefore, now time.Time) {
	s.previous, s.followsUnread = s.lastRead, s.isProvisional || !s.ended.IsZero()
	s.notBefore, s.began, s.isProvisional = notBefore, now, true
}

// recheck treats a session as new, because the events of another caller may have been lost.
func (s *session) recheck(notBefore, now time.Time) {
	if !s.isProvisional {
		s.notBefore, s.previous, s.followsUnread = notBefore, "", false
	}
	s.began, s.isProvisional = now, true
}

// acceptDescription records a description that was read at some time. It returns it, or nothing if it may still be the last caller's.
func (s *session) acceptDescription(description string, readAt time.Time) string {
	s.lastRead, s.isProvisional = description, s.isProvisional && readAt.Sub(s.began) < sessionSettles
	if !readAt.Before(s.ended) {
		s.ended = time.Time{}
	}
	if s.isProvisional && (s.followsUnread || description == s.previous) {
		return ""
	}
	return description
}

// validUntil returns the time until which a description was right, if it was last
// read at readAt and has changed since. One that changed within sessionSettles is taken to be the last caller's.
func (s *session) validUntil(readAt time.Time) time.Time {
	if !s.began.IsZero() && readAt.Sub(s.began) < sessionSettles {
		return earliest(s.notBefore, readAt)
	}
	return readAt
}

// nextLook returns when the description should be read again, if the session has not settled.
func (s *session) nextLook(now time.Time) (at time.Time, wanted bool) {
	if now.Sub(s.began) < secondLook {
		return s.began.Add(secondLook), s.isProvisional
	}
	return s.began.Add(sessionSettles), s.isProvisional
}

func (l *link) isPointToPoint() bool { return l.ifc.Flags&parse.InterfacePointToPoint != 0 }

// peers counts the far ends. The interface can also have NDP entries, such as that of its own link-local address.
func (l *link) peers() (count int) {
	for _, en := range l.entries {
		if en.row.State == join.StatePeer {
			count++
		}
	}
	return count
}

func (s *session) setIPv6(ip netip.Addr, present bool) {
	switch {
	case !ip.Is6():
	case !present:
		delete(s.ipv6, ip)
	case s.ipv6 == nil:
		s.ipv6 = map[netip.Addr]bool{ip: true}
	default:
		s.ipv6[ip] = true
	}
}

// followIPv6Session keeps the entry with no address that [join.Table.AddPeers] gives a session with only IPv6.
// The port is that of a reading, or nil.
func (s *state) followIPv6Session(l *link, port *ngbridge.Port) {
	if !l.isPointToPoint() {
		return
	}
	others := l.peers()
	if l.entries[netip.Addr{}] != nil {
		others--
	}
	if others > 0 || len(l.ipv6) == 0 || l.ifc.Type != parse.IfVirtual || !l.ifc.Up() {
		s.remove(l, netip.Addr{})
		return
	}
	s.put(l, join.Row{State: join.StatePeer, Port: port.Detached()})
}
