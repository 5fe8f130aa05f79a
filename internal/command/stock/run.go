package stock

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"strconv"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// Names is the name service.
type Names struct {
	Forward func(host string, ipv6 bool) (netip.Addr, bool)
	Reverse func([]netip.Addr) (map[netip.Addr]string, error)
}

// Console is where a listing goes.
type Console struct {
	Stdout, Stderr io.Writer
	// Terminal makes names printable. Elsewhere they are raw, as stock has them.
	Terminal bool
}

// firstOnNetlink is the release from which the stock tools list through netlink.
const firstOnNetlink = 1400000

// listing is one run.
type listing struct {
	*Request
	Console
	out       *render.Buffer
	snap      *router.Snapshot
	outcome   query.Outcome
	hostnames map[netip.Addr]string
	rows      int
}

// Run lists, and returns the stock tool's exit status. An error is one of ngarp's own.
func (r *Request) Run(ctx context.Context, from *router.Router, names Names, console Console) (status int, err error) {
	l := &listing{Request: r, Console: console, out: render.NewBuffer(console.Stdout, render.Table)}
	selection := router.Selection{NoIPv4: r.Program != ARP, NoIPv6: r.Program != NDP}
	if r.interfaceName != "" {
		selection.Interfaces = []string{r.interfaceName}
	}
	// Only these options leave no entry out and look up no host, so that the table can be printed as it is.
	isPlain := r.Program == ARP && r.all && r.numeric && !r.oneInterface
	l.snap, err = from.Read(ctx, router.Need{Selection: selection, Neighbors: true, PlainARP: isPlain})
	if err != nil {
		return 0, err
	}
	demand := query.Demand{Purpose: "-i cannot be judged"}
	if r.oneInterface {
		demand.Present = part.Interfaces
	}
	l.outcome, err = query.Judge(l.snap, demand)
	if err != nil {
		return 0, err
	}
	status = l.run(names)
	for _, warning := range l.outcome.Warnings {
		l.complain("%s", warning)
	}
	return status, errors.Join(append(l.outcome.Faults, l.out.Flush())...)
}

func (l *listing) complain(format string, args ...any) {
	fmt.Fprintf(l.Stderr, "%s: %s\n", l.Program, render.Message(fmt.Sprintf(format, args...)))
}

func (l *listing) print(text string) { l.out.Keep(append(l.out.Bytes(), text...)) }

func (l *listing) run(names Names) (status int) {
	var only *join.Interface
	if l.oneInterface {
		only = l.snap.Interfaces.ByName(l.interfaceName)
		if only == nil {
			l.complain("interface %s does not exist", l.interfaceName)
			l.printIfJSON("{ }\n")
			return 1
		}
	}
	var host netip.Addr
	var zone uint16
	if !l.all {
		var known bool
		host, known = l.address(names)
		if known {
			zone, known = l.zoneOf(host)
		}
		if !known {
			return l.unknownHost()
		}
	}

	entries := l.entries(only, host.WithZone(""), zone)
	if !l.numeric {
		l.resolve(names, entries, host)
	}
	l.begin()
	l.printInStockOrder(entries)
	l.end()
	if l.all || l.rows > 0 {
		return 0
	}
	l.noEntry(host)
	return 1
}

func (l *listing) zoneOf(host netip.Addr) (index uint16, ok bool) {
	if ifc := host.Zone(); ifc == "" {
		return 0, true
	} else if named := l.snap.Interfaces.ByName(ifc); named != nil {
		return named.Index, true
	}
	number, err := strconv.ParseUint(host.Zone(), 10, 16)
	return uint16(number), err == nil
}

func (l *listing) unknownHost() (status int) {
	if l.Program == ARP {
		l.complain("%s: Unknown host", l.host)
		return 1
	}
	l.complain("%s: Name does not resolve", l.host)
	l.printIfJSON("{\"__version\": \"1\", \"ndp\": {}}\n")
	return 0
}

func (l *listing) noEntry(host netip.Addr) {
	switch {
	case l.Program == NDP:
		l.complain("%s (%s) -- no entry", l.host, cmp.Or(l.hostnames[host.WithZone("")], host.String()))
	case l.json:
	case l.oneInterface:
		l.print(fmt.Sprintf("%s (%v) -- no entry on %s\n", l.host, host, l.interfaceName))
	default:
		l.print(fmt.Sprintf("%s (%v) -- no entry\n", l.host, host))
	}
}

func (l *listing) entries(only *join.Interface, host netip.Addr, zone uint16) *join.Neighbors {
	everyHost := !host.IsValid() || host.Is4() && host.IsUnspecified()
	if everyHost && only == nil && l.Program == ARP && l.snap.Live {
		return l.snap.Neighbors // A kernel's ARP table holds nothing that is left out below.
	}
	return l.snap.Neighbors.Filtered(func(n *parse.Neighbor) bool {
		switch {
		case n.IP.Is4() != (l.Program == ARP), only != nil && n.Index != only.Index:
			return false
		case everyHost:
			return n.IP.Is4() || !n.IP.IsMulticast() || l.onNetlink()
		}
		return n.IP == host && (!isScoped(n.IP) || n.Index == zone)
	})
}

func isScoped(ip netip.Addr) bool {
	return ip.Is6() && (ip.IsLinkLocalUnicast() || ip.IsLinkLocalMulticast())
}

func (l *listing) onNetlink() bool { return l.snap.Clock.OSRelDate >= firstOnNetlink }

func (l *listing) resolve(names Names, entries *join.Neighbors, host netip.Addr) {
	l.hostnames = l.snap.Hostnames
	if l.hostnames != nil {
		return // The router's own resolver gave these names, and this machine's may give others.
	}
	var addresses []netip.Addr
	entries.Each(func(n *parse.Neighbor) { addresses = append(addresses, n.IP) })
	if entries.Len() == 0 && host.Is6() {
		addresses = append(addresses, host.WithZone(""))
	}
	var err error
	l.hostnames, err = names.Reverse(addresses)
	if err != nil {
		l.outcome.Warn("%v", err)
	}
}
