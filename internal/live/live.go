// Package live reads a running kernel, in the order that keeps names right.
//
// The kernel reuses an interface's index at once, and no two dumps are atomic.
// So a reading goes: open netgraph, read the clock, the neighbors, and then the
// interfaces. An interface that is older than the clock had its index all along.
package live

import (
	"errors"
	"slices"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Source is the running kernel as a [source.Source].
type Source struct{ Kernel *kernel.Kernel }

// reader is one reading in progress.
type reader struct {
	*kernel.Kernel
	need source.Need
	out  *source.Reading

	index         uint16 // of need.Interface
	interfaceList []byte
	conn          ngbridge.Conn
	noConn        error
}

// Read implements [source.Source].
func (s Source) Read(need source.Need) (*source.Reading, error) {
	r, err := s.read(need)
	if err != nil {
		return nil, err
	}
	if need.Netgraph {
		r.out.Graph = ngbridge.New(r.conn, r.host())
	}
	return r.out, nil
}

func (s Source) read(need source.Need) (*reader, error) {
	r := &reader{Kernel: s.Kernel, need: need, out: &source.Reading{
		Name: "the kernel", Live: true, IPv4: need.IPv4, IPv6: need.IPv6,
		Links: Links(s), Routes: s.Kernel.Route,
	}}
	if need.Netgraph {
		if conn, err := r.Netgraph(); err == nil {
			r.conn, r.out.Close = conn, conn.Close
		} else {
			r.noConn = err
		}
	}
	if err := r.tables(); err != nil {
		r.out.Finish()
		return nil, err
	}
	if r.noConn != nil {
		r.withoutNetgraph()
	}
	return r, nil
}

func (r *reader) tables() (err error) {
	clock := &r.out.Clock
	if clock.OSRelDate, err = r.OSRelDate(); err != nil {
		return err
	}
	if clock.Uptime, clock.Unix, err = r.Clock(); err != nil {
		return err
	}
	if r.need.Interface != "" {
		if r.index, err = r.Index(r.need.Interface); errors.Is(err, kernel.ENXIO) {
			r.out.Interfaces = new(join.Interfaces)
			return nil
		} else if err != nil {
			return err
		}
	}
	if r.out.Neighbors, err = r.neighbors(); err != nil {
		return err
	}
	if r.interfaceList, err = r.Interfaces(r.addressFamily(), r.index); err != nil {
		return err
	}
	if r.out.Interfaces, err = join.NewInterfaces(r.interfaceList, parse.Auto); err != nil {
		r.out.Fault(inKernelDump("interface list", err))
	}
	return r.doubt()
}

func (r *reader) addressFamily() kernel.Family {
	switch {
	case !r.need.Addresses:
		return kernel.LinkOnly
	case r.need.IPv4 == r.need.IPv6:
		return kernel.AnyFamily
	case r.need.IPv4:
		return kernel.Inet
	}
	return kernel.Inet6
}

func (r *reader) neighbors() ([]source.Dump, error) {
	var dumps []source.Dump
	for _, table := range []struct {
		wanted bool
		family kernel.Family
		name   string
	}{{r.need.IPv4, kernel.Inet, "the kernel's ARP table"}, {r.need.IPv6, kernel.Inet6, "the kernel's NDP table"}} {
		if !table.wanted {
			continue
		}
		const netlinkHasExpiry = 1400097
		if r.index != 0 && r.out.Clock.OSRelDate >= netlinkHasExpiry {
			// Whatever fails here, the whole table below has the same rows.
			if data, err := r.NeighborsOf(r.index, table.family); err == nil {
				dumps = append(dumps, source.Dump{Name: table.name, Data: data, Netlink: true})
				continue
			}
		}
		data, err := r.Neighbors(table.family)
		if err != nil {
			return nil, err
		}
		dumps = append(dumps, source.Dump{Name: table.name, Data: data})
	}
	return dumps, nil
}

// withoutNetgraph decides whether a missing socket hides anything. A kernel that
// has no netgraph has no nodes, and that is a complete answer.
func (r *reader) withoutNetgraph() {
	switch {
	case errors.Is(r.noConn, kernel.EPERM):
		r.out.NoNetgraph = "reading netgraph needs root"
	case !errors.Is(r.noConn, kernel.EAFNOSUPPORT) && !errors.Is(r.noConn, kernel.EPROTONOSUPPORT):
		r.out.NoNetgraph = "the netgraph socket cannot be opened: " + r.noConn.Error()
	case slices.ContainsFunc(slices.Collect(r.out.Interfaces.All()), namedByNetgraph):
		r.out.NoNetgraph = "the kernel module ng_socket is not loaded"
	default:
		r.conn = new(ngbridge.Replay)
		return
	}
	r.out.Warn("nodes and circuits are missing: %s", r.out.NoNetgraph)
}

func namedByNetgraph(ifc *join.Interface) bool {
	return len(ifc.Name) > 2 && string(ifc.Name[:2]) == "ng"
}

func (r *reader) host() ngbridge.Host {
	host := join.Host{Interfaces: r.out.Interfaces, Parent: r.parents()}
	if r.need.Interface != "" {
		return &sparseHost{Host: host, kernel: r.Kernel, reading: r.out, fetched: map[uint16]*parse.Interface{}}
	}
	return host
}
