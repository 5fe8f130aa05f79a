package capture

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/capture/stocktext"
	"github.com/ngarp/ngarp/internal/netgraph/ngctl"
	"github.com/ngarp/ngarp/internal/netgraph/ngrecord"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// reader is one reading of a recording, and its [source.Lookups].
type reader struct {
	*Recording
	out source.Tables
	// late holds the gaps that the lookups meet after the tables were handed over.
	late  part.Gaps
	saved []*savedText
	links linkTable
	// unlistedFIBsUnknown says that an interface with no FIB in links is not known to be in FIB 0.
	unlistedFIBsUnknown bool
	bridges             map[*Link]source.BridgeTable
	graph               *ngbridge.Graph
}

// Read implements [source.Source].
func (r *Recording) Read(need source.Plan) (source.Tables, source.Lookups, error) {
	saved, err := r.savedTexts()
	if err != nil {
		return source.Tables{}, nil, err
	}
	r.dropTextBytes()
	rd := &reader{Recording: r, saved: saved, unlistedFIBsUnknown: r.meta.UnlistedFIBsUnknown, bridges: map[*Link]source.BridgeTable{}, out: source.Tables{
		Name:         r.Name(),
		Router:       r.RouterName(),
		Hostname:     r.meta.Hostname,
		Loose:        !r.hasContainer,
		ReadTogether: r.wasReadTogether(),
		Clock: join.Clock{
			Uptime: r.meta.Uptime, Unix: r.meta.Unix, OSRelDate: r.meta.OSRelDate,
			ARPLifetime: r.meta.ARPLifetime, StaleLifetime: r.meta.StaleLifetime, ProbedFor: r.meta.ProbedFor,
			CountedAt: time.Duration(r.meta.CountedAt) * time.Millisecond,
		},
		NoForwarding: r.meta.NoForwarding,
		Doubted:      map[join.Key]bool{},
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
	rd.noteTextGaps(need)
	if err := rd.readTables(need); err != nil {
		return source.Tables{}, nil, errors.Join(append(rd.out.Gaps.Faults(), err)...)
	}
	rd.doubtEmptyTables()
	if need.Netgraph {
		rd.readNetgraph()
	}
	for _, fault := range rd.out.Gaps.Faults() {
		if isRefusal(fault) {
			return source.Tables{}, nil, fault
		}
	}
	return rd.out, rd, nil
}

func (r *reader) readTables(need source.Plan) error {
	// The interfaces come first, because a text's entries name them and have no index.
	if f := r.interfaceList(); f != nil {
		var err error
		r.out.Interfaces, err = join.NewInterfaces(r.content(part.Interfaces, f), r.ABI)
		r.faultIn(part.Interfaces, f, err)
	}
	if slices.ContainsFunc(r.saved, (*savedText).namesInterfaces) {
		if err := r.readTextInterfaces(); err != nil {
			return err
		}
	}
	if r.out.Interfaces == nil {
		r.out.Gaps.Add(part.Interfaces, part.Absent, part.NotSaved, fmt.Errorf("%s has no interface list", r.out.Name))
	}
	if err := r.readNeighbors(need); err != nil {
		return err
	}
	r.readLinks()
	return r.checkAgreement()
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
	noteFault(&r.out.Gaps, parts, err)
	r.markedIncomplete(&r.out.Gaps, parts, f.Kind.File())
	return data
}

// noteFault records why a file could not be read whole. Of a lost file nothing is known.
func noteFault(gaps *part.Gaps, parts part.Set, fault error) {
	extent := part.Partial
	if errors.Is(fault, errLost) {
		extent = part.Absent
	}
	gaps.Add(parts, extent, part.Damaged, fault)
}

func (r *reader) faultIn(parts part.Set, f *File, err error) {
	if err != nil {
		r.out.Gaps.Damage(parts, fmt.Errorf("%s: %w", f.Name, err))
	}
}

// markedIncomplete records what the capture itself says that a file lacks.
func (r *reader) markedIncomplete(gaps *part.Gaps, parts part.Set, file string) {
	if reason := r.meta.Missing[file]; reason != "" {
		gaps.Add(parts, part.Partial, part.Unreadable, fmt.Errorf("%s: %s", r.out.Name, reason))
	}
}

func (r *reader) addDump(parts part.Set, f *File) {
	dump := source.Dump{Name: f.Name, Parts: parts, Data: r.content(parts, f), ABI: r.ABI, Netlink: f.Kind == NetlinkNeighbors, Saved: true}
	r.out.Neighbors = append(r.out.Neighbors, dump)
}

// addTable adds the ARP or the NDP table from whichever file has it.
func (r *reader) addTable(parts part.Set, kind Kind, table stocktext.Table) {
	switch {
	case r.files[kind] != nil:
		r.addDump(parts, r.files[kind])
	case !r.addTextTable(parts, table):
		r.notSaved(parts, parts.Prose())
		r.markedIncomplete(&r.out.Gaps, parts, kind.File())
	}
}

func (r *reader) readNeighbors(need source.Plan) error {
	if !need.IPv4 && !need.IPv6 {
		return nil
	}
	if f := r.files[NetlinkNeighbors]; f != nil && r.files[ARP] == nil && r.files[NDP] == nil {
		r.addDump(part.Neighbors, f)
		return nil
	}
	if need.IPv4 {
		r.addTable(part.ARP, ARP, stocktext.ARP)
	}
	if need.IPv6 {
		r.addTable(part.NDP, NDP, stocktext.NDP)
	}
	if len(r.out.Neighbors) > 0 || need.OptionalTables {
		for _, name := range r.blank {
			r.out.Remarks = append(r.out.Remarks, name+" is empty, and is taken for an empty table")
		}
		return nil
	}
	tools, dump := "arp -an or ndp -an", "an ARP or NDP dump"
	if !need.IPv6 {
		tools, dump = "arp -an", kinds[ARP].prose
	} else if !need.IPv4 {
		tools, dump = "ndp -an", kinds[NDP].prose
	}
	switch texts := r.textsWith(stocktext.Ifconfig); {
	case len(texts) > 0 && r.hasPeers():
		// A PPP server's subscribers are the peers of its interfaces, and have no entries.
		r.out.Remarks = append(r.out.Remarks, r.out.Name+" has no output of arp -an or ndp -an, so only point-to-point peers are known")
		return nil
	case slices.ContainsFunc(r.saved, (*savedText).namesInterfaces):
		return fmt.Errorf("%s has no output of %s; add that with --from", r.out.Name, tools)
	case len(r.blank) > 0:
		return notADump(r.blank[0], nil)
	}
	return r.Lacks(dump)
}

func (r *reader) hasPeers() bool {
	for ifc := range r.out.Interfaces.All() {
		if ifc.Flags&parse.InterfacePointToPoint != 0 {
			return true
		}
	}
	return false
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
	held = slices.Compact(held)
	return fmt.Errorf("%s: %s is needed, and there is only %s", r.Name(), wanted, strings.Join(held, ", "))
}

func (r *Recording) interfaceList() *File {
	return cmp.Or(r.files[InterfaceList], r.files[ExtendedInterfaceList])
}

func (r *reader) readLinks() {
	switch f := r.files[Links]; {
	case f != nil:
		data, err := f.Bytes()
		noteFault(&r.out.Gaps, part.Links, err)
		if err == nil {
			r.links, err = parseLinks(data)
			r.faultIn(part.Links, f, err)
		}
	case r.links == nil:
		r.notSaved(part.Links, Links.File())
	}
	r.markedIncomplete(&r.out.Gaps, part.Links, Links.File())
}

func (r *reader) readNetgraph() {
	if f := r.files[Netgraph]; f != nil {
		graph, err := ngbridge.FromRecording(r.content(part.Graph, f), r.host())
		r.graph = graph
		r.faultIn(part.Graph, f, err)
		return
	}
	var conn ngbridge.Conn
	texts := r.textsWith(stocktext.Ngctl)
	reason := r.meta.Missing[Netgraph.File()]
	switch {
	case len(texts) > 0:
		var listings []ngctl.Listing
		for _, text := range texts {
			listing, err := ngctl.Parse(text.Ngctl)
			listings = append(listings, listing)
			if err != nil {
				r.out.Gaps.Damage(part.Graph, fmt.Errorf("%s: %w", text.name, err))
			} else if listing.Shortfall != nil {
				r.out.Gaps.Add(part.Graph, part.Partial, part.Unreadable, fmt.Errorf("%s: %w", text.name, listing.Shortfall))
			}
		}
		conn = ngrecord.FromText(listings...)
		r.out.Gaps.Add(part.Graph, part.Partial, part.NotSaved, fmt.Errorf("%s is ngctl text, which has no VLAN tags", texts[0].name))
	case reason != "":
		r.out.Gaps.Add(part.Graph, part.Absent, part.Unreadable, fmt.Errorf("%s was captured without netgraph: %s", r.out.Name, reason))
	default:
		r.out.Gaps.Add(part.Graph, part.Absent, part.NotSaved, r.Lacks("netgraph replies or ngctl text"))
	}
	r.graph = ngbridge.New(conn, r.host())
}
