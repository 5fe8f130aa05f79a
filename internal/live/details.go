package live

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// AddParents implements [source.Lookups].
func (r *reader) AddParents(interfaces []*join.Interface) { source.AddParents(interfaces, r.parentOf) }

// fewInterfaces is the number of searches by name that cost less than one dump of a large router.
const fewInterfaces = 32

// describedLinks is the result of netlink's dump of all interfaces.
type describedLinks struct {
	// byIndex ends with the last interface that has a description.
	byIndex []string
	err     error
	// early says that the dump came before the interface list. An interface that is
	// older than the reading then had its index during the dump, with no need to confirm it.
	early bool
}

func (r *reader) readDescriptions(links kernel.LinkDump, early bool) {
	d := &describedLinks{early: early}
	var texts strings.Builder // One allocation holds many descriptions.
	d.err = links.Each(func(index uint16, description []byte) {
		if len(description) == 0 {
			return
		}
		if d.byIndex == nil {
			d.byIndex = make([]string, 0, math.MaxUint16+1) // The pages that are never written cost nothing.
		}
		if texts.Cap()-texts.Len() < len(description) {
			const chunk = 16 << 10
			texts = strings.Builder{}
			texts.Grow(max(len(description), chunk))
		}
		texts.Write(description)
		d.byIndex = d.byIndex[:max(len(d.byIndex), int(index)+1)]
		d.byIndex[index] = texts.String()[texts.Len()-len(description):]
	})
	r.described = d
}

// AddDescriptions implements [source.Lookups].
func (r *reader) AddDescriptions(interfaces []*join.Interface) {
	few := len(interfaces) <= fewInterfaces
	if r.described == nil && !few {
		r.readDescriptions(r.Kernel.RequestLinks(), false)
	}
	switch dump := r.described; {
	case dump != nil && dump.err == nil:
		details := make([]join.Details, len(interfaces))
		for i, ifc := range interfaces {
			if text := r.dumpedDescription(ifc); text != "" {
				ifc.Details = cmp.Or(ifc.Details, &details[i])
				ifc.Details.Description = text
			}
		}
	case few || r.need.Descriptions != source.IfCheap:
		for _, ifc := range interfaces {
			text, err := r.Description(&ifc.Interface)
			r.missed("descriptions", &ifc.Interface, err)
			if text != "" {
				ifc.Detail().Description = text
			}
		}
	case !lacksFamily(dump.err):
		r.late.Add(part.Links, part.Partial, part.Unreadable, fmt.Errorf("descriptions are missing: netlink's list of interfaces: %w", dump.err))
	}
}

func (r *reader) dumpedDescription(ifc *join.Interface) string {
	if int(ifc.Index) >= len(r.described.byIndex) {
		return ""
	}
	text := r.described.byIndex[ifc.Index]
	if text != "" && (!r.described.early || r.isYoung(&ifc.Interface)) {
		if err := r.Confirm(&ifc.Interface); err != nil {
			r.missed("descriptions", &ifc.Interface, err)
			return ""
		}
	}
	return text
}

// cheapComparisons is how many names the kernel may be made to compare for a
// detail that is wanted only if it is cheap. It covers a router of 512 interfaces.
const cheapComparisons = 512 * 512

// AddFIBs implements [source.Lookups]. No dump has the FIB of an interface, so on a
// kernel with several each costs a search.
func (r *reader) AddFIBs(interfaces []*join.Interface) {
	if r.fibCount() == 1 {
		for _, ifc := range interfaces {
			ifc.FIB = join.KnownFIB(0)
		}
		return
	}
	if len(interfaces) > fewInterfaces && len(interfaces) > cheapComparisons/r.out.Interfaces.Len() {
		switch r.need.FIBs {
		case source.IfRouted:
			routed := r.routedOutsideFIB0()
			interfaces = slices.DeleteFunc(slices.Clone(interfaces), func(ifc *join.Interface) bool { return !routed[ifc.Index] })
		case source.Always:
		default:
			return
		}
	}
	for _, ifc := range interfaces {
		number, err := r.FIB(&ifc.Interface)
		r.missed("FIBs", &ifc.Interface, err)
		ifc.FIB = join.FIB{Number: number, Known: err == nil}
	}
}

// MarkBridged implements [source.Lookups].
func (r *reader) MarkBridged() {
	for ifc := range r.out.Interfaces.All() {
		if ifc.Type != parse.IfBridge {
			continue
		}
		for _, name := range r.membersOf(ifc) {
			if member := r.out.Interfaces.ByName(name); member != nil {
				member.Detail().Bridged, member.Detail().Bridge = true, ifc
			}
		}
	}
}

func (r *reader) membersOf(bridge *join.Interface) []string {
	members, err := r.BridgeMembers(&bridge.Interface)
	r.missed("the members of bridges", &bridge.Interface, err)
	return members
}
