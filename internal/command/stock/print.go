package stock

import (
	"math"

	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// entry is what one line is made from. Its IfType is that of its interface, if that is known.
type entry struct {
	*parse.Neighbor
	interfaceName []byte
	hostname      string
	left          join.Lifetime
}

func (e *entry) published() bool { return e.Flags&parse.RouteAnnounce != 0 }

// printInStockOrder prints the entries as the stock tool of the source's release does. On netlink it goes by interface.
func (l *listing) printInStockOrder(entries *join.Neighbors) {
	switch {
	case l.snap.Plain != nil:
		l.printPlain()
	case l.snap.Interfaces != nil && l.onNetlink():
		l.printByInterface(entries)
	default:
		entries.Each(l.printNamed)
	}
}

func (l *listing) printPlain() {
	usual := newUsualWriter()
	visit := func(n *parse.Neighbor, interfaceName []byte) {
		if b := usual.appendLine(l.out.Bytes(), n, interfaceName, l.snap.Clock.Lifetime(n)); b != nil {
			l.out.Keep(b)
			l.rows++
		} else {
			l.printEntry(n, interfaceName)
		}
	}
	if l.json || l.Terminal {
		visit = l.printEntry
	}
	if l.onNetlink() {
		l.snap.Plain.ByInterface(visit)
	} else {
		l.snap.Plain.ByEntry(visit)
	}
}

// printByInterface leaves out, with a warning, each entry whose interface has gone.
func (l *listing) printByInterface(entries *join.Neighbors) {
	// The entries of each index are chained by their numbers, which count from one here.
	first, next := new([math.MaxUint16 + 1]int32), make([]int32, entries.Len()+1)
	for i := entries.Len(); i > 0; i-- {
		index := entries.Index(i - 1)
		next[i], first[index] = first[index], int32(i)
	}
	var n parse.Neighbor
	unnamed := entries.Len()
	for ifc := range l.snap.Interfaces.All() {
		for i := first[ifc.Index]; i != 0; i = next[i] {
			if entries.Get(int(i)-1, &n); l.snap.InterfaceOf(&n) != nil {
				l.printNamed(&n)
				unnamed--
			}
		}
	}
	if unnamed > 0 {
		l.outcome.Warn("entries left out because their interface has gone: %d", unnamed)
	}
}

// printNamed prints an entry with what is known of its interface.
func (l *listing) printNamed(n *parse.Neighbor) {
	var name []byte
	if ifc := l.snap.InterfaceOf(n); ifc != nil {
		name, n.IfType = ifc.Name, ifc.Type
	}
	l.printEntry(n, name)
}

func (l *listing) printEntry(n *parse.Neighbor, interfaceName []byte) {
	e := entry{Neighbor: n, interfaceName: interfaceName, left: l.snap.Clock.Lifetime(n)}
	if !l.numeric {
		e.hostname = l.hostnames[n.IP]
	}
	if l.Terminal && !l.json {
		e.interfaceName, e.hostname = render.AppendPrintable(nil, e.interfaceName), render.Printable(e.hostname)
	}
	switch {
	case l.json:
		l.out.Keep(l.appendObject(l.out.Bytes(), &e))
	case l.Program == ARP:
		l.out.Keep(appendARPLine(l.out.Bytes(), &e))
	default:
		l.out.Keep(appendNDPLine(l.out.Bytes(), &e, !l.onNetlink()))
	}
	l.rows++
}
