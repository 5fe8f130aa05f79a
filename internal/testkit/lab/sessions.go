//go:build freebsd

package lab

import (
	"fmt"
	"net/netip"
	"strings"

	"github.com/ngarp/ngarp/ngbridge"
)

// SessionTag is the VLAN of the PPPoE server.
const SessionTag = 400

// AddSession builds the nodes that mpd5 does for a plain PPPoE session, and
// returns the name of its interface.
func (l *Lab) AddSession(number int) string { return l.addIface(l.addPPP(number), "inet") }

// AddFilteredSession adds what mpd5 does for NetFlow, NAT, tcpmssfix and a rate limit.
func (l *Lab) AddFilteredSession(number int) string {
	ppp, in := l.addPPP(number), fmt.Sprint("iface", number)
	if l.netflow == 0 {
		l.netflow = l.peer(ppp, "netflow", "inet", in)
	} else {
		l.join(ppp, "inet", ngbridge.Address{ID: l.netflow}, in)
	}
	nat := l.next(ngbridge.Address{ID: l.netflow}, "nat", fmt.Sprint("out", number), "in")
	mss := l.next(nat, "tcpmss", "out", "in")
	limits := l.next(mss, "bpf", "out", "ppp")
	l.join(limits, "0-0-mi", l.next(limits, "car", "0-0-m", "lower"), "upper")
	l.join(limits, "0-0-n", limits, "0-0-ni")
	return l.addIface(limits, "iface")
}

// DropSession builds a session with a peer, and at once takes it apart in mpd5's order.
func (l *Lab) DropSession(number int, peer netip.Addr) {
	ppp := l.addPPP(number)
	iface := l.next(ppp, "iface", "inet", "inet")
	l.Do(l.Kernel.AddAddress(l.nameOf(iface), netip.PrefixFrom(Address(1), peer.BitLen()), peer))
	l.Do(l.conn.RemoveHook(ppp.ID, "inet"))
	l.Do(l.conn.RemoveHook(iface.ID, "inet"))
	l.tell(iface, shutdown)
	delete(l.nodes, iface.ID)
	l.Remove(l.idOf(ngbridge.Address{ID: ppp.ID, Hook: "link0"}))
	l.Remove(ppp.ID)
}

func (l *Lab) next(on ngbridge.Address, kind, hook, peerHook string) ngbridge.Address {
	return ngbridge.Address{ID: l.peer(on, kind, hook, peerHook)}
}

func (l *Lab) addPPP(number int) ngbridge.Address {
	if l.pppoe == 0 {
		l.pppoe = l.tagged(l.root, SessionTag, "pppoe", "ethernet")
	}
	tee := l.next(ngbridge.Address{ID: l.pppoe}, "tee", fmt.Sprint("session", number), "left")
	return l.next(tee, "ppp", "right", "link0")
}

func (l *Lab) addIface(on ngbridge.Address, hook string) string {
	return l.nameOf(l.next(on, "iface", hook, "inet"))
}

func (l *Lab) nameOf(node ngbridge.Address) string {
	return strings.TrimRight(string(l.ask(node, nodeInfo)[:32]), "\x00")
}
