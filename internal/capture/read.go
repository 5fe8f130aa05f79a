package capture

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/ngarp/ngarp/internal/plumbing/textfile"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router/part"
)

// reader is one reading of a recording, and its [source.Lookups].
type reader struct {
	*Recording
	out source.Tables
	// late holds the gaps that the lookups meet after the tables were handed over.
	late    part.Gaps
	links   linkTable
	bridges map[*Link]source.BridgeTable
	graph   *ngbridge.Graph
}

// Read implements [source.Source].
func (r *Recording) Read(need source.Need) (source.Tables, source.Lookups, error) {
	rd := &reader{Recording: r, bridges: map[*Link]source.BridgeTable{}, out: source.Tables{
		Name:    r.Name(),
		Router:  r.RouterName(),
		Loose:   !r.hasContainer,
		Clock:   join.Clock{Uptime: r.meta.Uptime, Unix: r.meta.Unix, OSRelDate: r.meta.OSRelDate},
		Doubted: map[join.Key]bool{},
	}}
	for _, fault := range r.faults {
		rd.out.Gaps.Damage(part.All, fault) // A broken archive may have lost any member.
	}
	for _, entry := range r.meta.Doubted {
		rd.out.Doubted[join.Key(entry)] = true
	}
	if min(r.meta.Uptime, r.meta.Unix) <= 0 {
		rd.notSaved(part.Clocks, "the clocks, which are in a capture's "+Metadata.File())
	}
	if err := rd.readNeighbors(need); err != nil {
		return source.Tables{}, nil, errors.Join(append(rd.out.Gaps.Faults(), err)...)
	}
	rd.readInterfaces()
	rd.readLinks()
	if need.Netgraph {
		rd.readNetgraph()
	}
	for _, fault := range rd.out.Gaps.Faults() {
		if errors.Is(fault, ErrTooLarge) {
			return source.Tables{}, nil, fault
		}
	}
	return rd.out, rd, nil
}

// Graph implements [source.Lookups].
func (r *reader) Graph() *ngbridge.Graph { return r.graph }

// Close implements [source.Lookups].
func (r *reader) Close() part.Gaps {
	// A capture's metadata vouches for the size of netgraph.bin, and a node that does
	// not answer there went during the capture. Without that, the file may be cut.
	if f := r.files[Netgraph]; f != nil && r.graph != nil && r.graph.Vanished() && r.meta.Members == nil && r.out.Gaps.Whole(part.Graph) {
		r.late.Add(part.Graph, part.Partial, part.Unreadable, fmt.Errorf("%s lacks the replies of some nodes, and may be cut short", f.Name))
	}
	return r.late
}

// notSaved records that the input does not hold a part.
func (r *reader) notSaved(parts part.Set, what string) {
	r.out.Gaps.Add(parts, part.Absent, part.NotSaved, fmt.Errorf("%s lacks %s", r.out.Name, what))
}

// content returns what can be trusted of a file, and records its fault.
func (r *reader) content(parts part.Set, f *File) []byte {
	data, err := f.Bytes()
	r.out.Gaps.Damage(parts, err)
	return data
}

func (r *reader) faultIn(parts part.Set, f *File, err error) {
	if err != nil {
		r.out.Gaps.Damage(parts, fmt.Errorf("%s: %w", f.Name, err))
	}
}

// markedIncomplete records what the capture itself says that a file lacks.
func (r *reader) markedIncomplete(parts part.Set, kind Kind) {
	if reason := r.meta.Missing[kind.File()]; reason != "" {
		r.out.Gaps.Add(parts, part.Partial, part.Unreadable, fmt.Errorf("%s: %s", r.out.Name, reason))
	}
}

func (r *reader) addDump(parts part.Set, f *File) {
	if f == nil {
		r.notSaved(parts, parts.Prose())
		return
	}
	dump := source.Dump{Name: f.Name, Parts: parts, Data: r.content(parts, f), ABI: r.ABI, Netlink: f.Kind == NetlinkNeighbors}
	r.out.Neighbors = append(r.out.Neighbors, dump)
}

func (r *reader) readNeighbors(need source.Need) error {
	if !need.IPv4 && !need.IPv6 {
		return nil
	}
	if f := r.files[NetlinkNeighbors]; f != nil && r.files[ARP] == nil && r.files[NDP] == nil {
		r.addDump(part.Neighbors, f)
		return nil
	}
	if need.IPv4 {
		r.addDump(part.ARP, r.files[ARP])
	}
	if need.IPv6 {
		r.addDump(part.NDP, r.files[NDP])
	}
	if len(r.out.Neighbors) > 0 || need.OptionalTables {
		for _, name := range r.blank {
			r.out.Remarks = append(r.out.Remarks, name+" is empty, and is taken for an empty table")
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

func (r *reader) readInterfaces() {
	f := cmp.Or(r.files[InterfaceList], r.files[ExtendedInterfaceList])
	if f == nil {
		r.out.Gaps.Add(part.Interfaces, part.Absent, part.NotSaved, fmt.Errorf("%s has no interface list", r.out.Name))
		return
	}
	var err error
	r.out.Interfaces, err = join.NewInterfaces(r.content(part.Interfaces, f), r.ABI)
	r.faultIn(part.Interfaces, f, err)
}

func (r *reader) readLinks() {
	if f := r.files[Links]; f == nil {
		r.notSaved(part.Links, Links.File())
	} else if data, err := f.Bytes(); err != nil {
		r.out.Gaps.Damage(part.Links, err)
	} else {
		r.links, err = parseLinks(data)
		r.faultIn(part.Links, f, err)
	}
	r.markedIncomplete(part.Links, Links)
}

func (r *reader) readNetgraph() {
	var conn ngbridge.Conn
	replay := new(ngbridge.Replay)
	switch f, reason := r.files[Netgraph], r.meta.Missing[Netgraph.File()]; {
	case f != nil:
		conn = replay
		r.faultIn(part.Graph, f, replay.AddRecording(r.content(part.Graph, f)))
		r.markedIncomplete(part.Graph, Netgraph)
	case r.files[Ngctl] != nil:
		conn = replay
		for _, f := range append([]*File{r.files[Ngctl]}, r.moreText...) {
			r.faultIn(part.Graph, f, replay.AddText(textfile.Normalize(r.content(part.Graph, f))))
		}
		r.out.Gaps.Add(part.Graph, part.Partial, part.NotSaved, fmt.Errorf("%s is ngctl text, which has no VLAN tags", r.files[Ngctl].Name))
	case reason != "":
		r.out.Gaps.Add(part.Graph, part.Absent, part.Unreadable, fmt.Errorf("%s was captured without netgraph: %s", r.out.Name, reason))
	default:
		r.out.Gaps.Add(part.Graph, part.Absent, part.NotSaved, r.Lacks("netgraph replies or ngctl text"))
	}
	r.graph = ngbridge.New(conn, r.host())
}
