// Package live reads a running kernel for package router, in the order that
// keeps names right.
//
// The kernel reuses an interface's index at once, and no two dumps are atomic.
// So a reading goes: open netgraph, read the clock, the neighbors, and then the
// interfaces. An interface that is older than the clock had its index all along.
package live

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Source is the running kernel as a [source.Source].
type Source struct{ Kernel *kernel.Kernel }

// reader is one reading in progress, and its [source.Lookups].
type reader struct {
	Links
	answers
	need source.Plan
	out  source.Tables
	// late holds the gaps that the lookups meet after the tables were handed over,
	// and reported says which kinds of them it has already.
	late     part.Gaps
	reported map[string]bool

	// verbatim keeps the neighbor tables in the kernel's own bytes, for a capture.
	verbatim bool
	// isJailed says that the reader is in a jail with no vnet.
	isJailed bool
	// focus holds the indexes of the only interfaces that are read, unless it is nil.
	focus []uint16
	// wholeList is the dump of all interfaces, if one was made and out.Interfaces holds only some of them.
	wholeList []byte

	interfaceList []byte
	described     *describedLinks
	fibs          int
	routing       *routing

	departures *kernel.Departures
	socket     *kernel.Netgraph
	conn       ngbridge.Conn
	graph      *ngbridge.Graph
}

// Read implements [source.Source].
func (s Source) Read(need source.Plan) (source.Tables, source.Lookups, error) {
	r, err := s.read(need, false)
	if err != nil {
		return source.Tables{}, nil, err
	}
	if need.Netgraph {
		r.graph = ngbridge.New(r.conn, r.host())
	}
	return r.out, r, nil
}

func (s Source) read(need source.Plan, verbatim bool) (*reader, error) {
	r := &reader{
		Links: Links{Kernel: s.Kernel}, answers: newAnswers(), need: need, reported: map[string]bool{},
		out: source.Tables{Name: "the kernel", Live: true, ReadTogether: true}, verbatim: verbatim,
	}
	if need.Netgraph || max(need.Descriptions, need.FIBs) != source.Never {
		r.out.Hostname = s.Kernel.Hostname()
		r.out.Router = r.out.Hostname
		r.departures, _ = s.Kernel.Departures() // Without it, young interfaces get no details.
		r.Stayed = func(ifc *parse.Interface) bool { return !r.isYoung(ifc) || r.departures.Stayed(ifc.Index) }
	}
	r.noteJail()
	var noSocket error
	if need.Netgraph {
		r.socket, noSocket = s.Kernel.Netgraph()
		if noSocket == nil {
			r.conn = r.socket
		}
	}
	if err := r.tables(); err != nil {
		r.Close()
		return nil, err
	}
	if noSocket != nil {
		r.withoutNetgraph(noSocket)
	}
	return r, nil
}

// Graph implements [source.Lookups].
func (r *reader) Graph() *ngbridge.Graph { return r.graph }

// Close implements [source.Lookups].
func (r *reader) Close() part.Gaps {
	if r.socket != nil {
		r.socket.Close()
	}
	r.departures.Close()
	return r.late
}

func (r *reader) tables() (err error) {
	defer r.Kernel.Release()
	clock := &r.out.Clock
	clock.OSRelDate, err = r.Kernel.OSRelDate()
	if err != nil {
		return err
	}
	clock.Uptime, clock.Unix, err = r.Kernel.Clock()
	if err != nil {
		return err
	}
	if r.need.Settings {
		r.readSettings()
	}
	r.focus, err = r.findFocus()
	if err != nil {
		return err
	}
	r.out.Narrowed = r.focus != nil
	if err := r.readNeighborsAndDescriptions(); err != nil {
		return err
	}
	r.interfaceList, clock.CountedAt, err = timed(r.Kernel, r.listInterfaces)
	if err != nil {
		return err
	}
	if r.need.Plain && len(r.out.Neighbors) == 1 && !r.out.Narrowed {
		if r.out.Plain = join.NewPlain(r.out.Neighbors[0].Data, r.interfaceList, r.youngFrom()); r.out.Plain != nil {
			r.out.Neighbors = nil
			return nil
		}
	}
	r.out.Interfaces, err = join.NewInterfaces(r.interfaceList, parse.Auto)
	r.out.Gaps.Damage(part.Interfaces, inInterfaceList(err))
	return r.findReusedIndexes()
}

// readNeighborsAndDescriptions lets another CPU write the descriptions, if all are needed, while this one dumps the neighbors.
func (r *reader) readNeighborsAndDescriptions() (err error) {
	if r.need.AllDescriptions && r.described == nil && !r.out.Narrowed {
		links := r.Kernel.RequestLinks()
		defer r.readDescriptions(links, true) // After an error too, so that no socket is closed while the kernel writes to it.
	}
	r.out.Neighbors, err = r.neighbors()
	return err
}

func (r *reader) addressFamily() kernel.Family {
	switch {
	case !r.need.Addresses:
		return kernel.LinkOnly
	case r.need.IPv4 && !r.need.IPv6:
		return kernel.Inet
	}
	// Even a listing of IPv6 needs both, to tell which sessions have no IPv4.
	return kernel.AnyFamily
}

// withoutNetgraph decides whether a missing socket hides anything. A kernel that
// has no netgraph has no nodes, and that is a complete answer.
func (r *reader) withoutNetgraph(cause error) {
	var reason error
	switch {
	case r.isJailed:
		reason = errors.New("a jail with no vnet of its own cannot read netgraph")
	case errors.Is(cause, kernel.EPERM):
		reason = errors.New("reading netgraph needs root")
	case !lacksFamily(cause):
		reason = fmt.Errorf("the netgraph socket cannot be opened: %w", cause)
	case slices.ContainsFunc(slices.Collect(r.out.Interfaces.All()), namedByNetgraph):
		reason = errors.New("the kernel module ng_socket is not loaded")
	default:
		r.conn = ngmsg.NoNodes{}
	}
	r.out.Gaps.Add(part.Graph, part.Absent, part.Unreadable, reason)
}

// lacksFamily reports whether an error says that the kernel has no such kind of socket.
func lacksFamily(err error) bool {
	return errors.Is(err, kernel.EAFNOSUPPORT) || errors.Is(err, kernel.EPROTONOSUPPORT)
}

func namedByNetgraph(ifc *join.Interface) bool { return bytes.HasPrefix(ifc.Name, []byte("ng")) }

func inInterfaceList(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the kernel's interface list: %w", err)
}
