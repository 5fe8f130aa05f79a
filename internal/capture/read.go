package capture

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"strings"

	"github.com/ngarp/ngarp/internal/plumbing/textfile"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// reader turns a recording into a reading.
type reader struct {
	*Recording
	out *source.Reading
}

// Read implements [source.Source]. A recording is trusted as it was saved.
func (r *Recording) Read(need source.Need) (*source.Reading, error) {
	out := &source.Reading{
		Name:    r.Name(),
		Clock:   join.Clock{Uptime: r.meta.Uptime, Unix: r.meta.Unix, OSRelDate: r.meta.OSRelDate},
		Doubted: map[join.Key]bool{},
		Routes:  r.bestRoutes,
		Faults:  r.Faults(),
	}
	for _, entry := range r.meta.Doubted {
		out.Doubted[join.Key(entry)] = true
	}
	rd := reader{r, out}
	if err := rd.neighbors(need); err != nil {
		return nil, errors.Join(append(out.Faults, err)...)
	}
	rd.interfaces()
	rd.links()
	if need.Netgraph {
		rd.netgraph()
	}
	for _, fault := range out.Faults {
		if errors.Is(fault, ErrTooLarge) {
			return nil, fault
		}
	}
	return out, nil
}

// content returns what can be trusted of a file, and notes its fault.
func (r reader) content(f *File) []byte {
	data, err := f.Bytes()
	r.out.Fault(err)
	return data
}

func (r reader) faultIn(f *File, err error) {
	if err != nil {
		r.out.Fault(fmt.Errorf("%s: %w", f.Name, err))
	}
}

func (r reader) neighbors(need source.Need) error {
	add := func(f *File) bool {
		if f != nil {
			dump := source.Dump{Name: f.Name, Data: r.content(f), ABI: r.ABI, Netlink: f.Kind == NetlinkNeighbors}
			r.out.Neighbors = append(r.out.Neighbors, dump)
		}
		return f != nil
	}
	if !need.IPv4 && !need.IPv6 {
		return nil
	}
	if r.files[ARP] == nil && r.files[NDP] == nil && add(r.files[NetlinkNeighbors]) {
		r.out.IPv4, r.out.IPv6 = true, true
		return nil
	}
	r.out.IPv4 = need.IPv4 && add(r.files[ARP])
	r.out.IPv6 = need.IPv6 && add(r.files[NDP])
	if r.out.IPv4 || r.out.IPv6 || need.OptionalTables {
		for _, name := range r.blank {
			r.out.Warn("%s is empty, and is taken for an empty table", name)
		}
		return nil
	}
	switch {
	case len(r.blank) > 0:
		return notADump(r.blank[0], nil)
	case !need.IPv6:
		return r.Lacks("an ARP dump")
	case !need.IPv4:
		return r.Lacks("an NDP dump")
	}
	return r.Lacks("an ARP or NDP dump")
}

// Lacks returns the error for a recording that is not of the kind wanted.
func (r *Recording) Lacks(wanted string) error {
	files := r.Files()
	switch len(files) {
	case 0:
		return notADump(r.Name(), nil)
	case 1:
		return fmt.Errorf("%s: this is %s, not %s", files[0].Name, kinds[files[0].Kind].prose, wanted)
	}
	var held []string
	for _, f := range files {
		held = append(held, kinds[f.Kind].prose)
	}
	return fmt.Errorf("%s: %s is needed, and there is only %s", r.Name(), wanted, strings.Join(held, ", "))
}

func (r reader) interfaces() {
	if f := cmp.Or(r.files[InterfaceList], r.files[ExtendedInterfaceList]); f != nil {
		var err error
		r.out.Interfaces, err = join.NewInterfaces(r.content(f), r.ABI)
		r.faultIn(f, err)
	}
}

func (r reader) links() {
	var table linkTable
	if f := r.files[Links]; f != nil {
		data, err := f.Bytes()
		if r.out.Fault(err); err == nil {
			table, err = parseLinks(data)
			r.faultIn(f, err)
		}
	}
	if reason := r.meta.Missing[Links.File()]; reason != "" {
		r.out.Warn("%s: %s", r.out.Name, reason)
	}
	r.out.Links = table
}

func (r reader) netgraph() {
	var conn ngbridge.Conn
	replay := new(ngbridge.Replay)
	reason := r.meta.Missing[Netgraph.File()]
	switch f := r.files[Netgraph]; {
	case f != nil:
		conn = replay
		r.faultIn(f, replay.AddRecording(r.content(f)))
		if reason != "" {
			r.out.Warn("%s: %s", r.out.Name, reason)
		}
	case r.files[Ngctl] != nil:
		conn, r.out.NgctlText = replay, true
		for _, f := range append([]*File{r.files[Ngctl]}, r.moreText...) {
			r.faultIn(f, replay.AddText(textfile.Normalize(r.content(f))))
		}
	case reason != "":
		r.out.NoNetgraph = fmt.Sprintf("%s was captured without netgraph: %s", r.out.Name, reason)
		r.out.Warn("nodes and circuits are missing: %s", r.out.NoNetgraph)
	default:
		r.out.NoNetgraph = r.Lacks("netgraph replies or ngctl text").Error()
	}
	var host ngbridge.Host
	if r.out.Interfaces != nil {
		host = join.Host{Interfaces: r.out.Interfaces, Parent: r.out.Links.VLAN}
	}
	r.out.Graph = ngbridge.New(conn, host)
}

// bestRoutes returns the next hops of the longest match.
func (r *Recording) bestRoutes(ip netip.Addr) ([]parse.Route, error) {
	f := r.files[Routes]
	if f == nil {
		reason := cmp.Or(r.meta.Missing[Routes.File()], "capture with --routes")
		return nil, fmt.Errorf("%s has no routing table (%s): %s", r.Name(), Routes.File(), reason)
	}
	data, err := f.Bytes()
	if err != nil {
		return nil, err
	}
	var best []parse.Route
	s := parse.NewScanner(data, r.ABI)
	for s.Next() {
		switch route := s.Route(); {
		case !route.Prefix.Contains(ip):
		case len(best) == 0 || route.Prefix.Bits() > best[0].Prefix.Bits():
			best = append(best[:0], route)
		case route.Prefix.Bits() == best[0].Prefix.Bits():
			best = append(best, route)
		}
	}
	if s.Err() != nil { // the better route may be in the part that is lost
		return nil, fmt.Errorf("%s: %w", f.Name, s.Err())
	}
	return best, nil
}
