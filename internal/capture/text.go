package capture

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/ngarp/ngarp/internal/capture/stocktext"
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/plumbing/textfile"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/parse"
)

// savedText is a file of the stock tools' output, after it was read.
type savedText struct {
	*stocktext.Text
	name string
	// fault says why the file is not whole, and refusal why nothing in it can be used.
	fault, refusal error
}

// savedText reads a file of kind Ngctl or StockText, only once.
func (f *File) savedText() *savedText {
	if f.text == nil {
		data, fault := f.Bytes()
		text, refusal := stocktext.Read(textfile.Normalize(data))
		if refusal != nil {
			text, refusal = new(stocktext.Text), fmt.Errorf("%s: %w", f.Name, refusal)
		}
		f.text = &savedText{Text: text, name: f.Name, fault: fault, refusal: refusal}
	}
	return f.text
}

// errNotKept says that a text was asked for its bytes after a reading had freed them.
var errNotKept = errors.New("a text must be packed or inspected before it is read")

// dropTextBytes frees the texts, which are larger than all that was read from
// them, so that the rows can use that memory.
func (r *Recording) dropTextBytes() {
	dropped := 0
	for _, f := range r.texts {
		dropped += len(f.data)
		f.data, f.fault = nil, fmt.Errorf("%s: %w", f.Name, errNotKept)
	}
	// The rows are one large allocation, which would otherwise come before the next collection.
	const worthCollecting = 16 << 20
	if dropped > worthCollecting {
		runtime.GC()
	}
}

// textTables gives the parts of a reading that each table of a text supplies.
var textTables = [...]struct {
	table stocktext.Table
	parts part.Set
}{
	{stocktext.ARP, part.ARP},
	{stocktext.NDP, part.NDP},
	{stocktext.Ifconfig, part.Interfaces | part.Links},
	{stocktext.BridgeHosts, part.Links},
	{stocktext.Ngctl, part.Graph},
}

// unread returns the fault of a table that has lines which were not understood, or nil.
func (t *savedText) unread(table stocktext.Table) error {
	lines := t.Sections[table].Unread
	if lines.Count == 0 {
		return nil
	}
	what := "not understood as output of %v"
	if lines.Masked {
		what, lines.Why = "a value is masked in the output of %v", "give the text as it was printed, or put a made-up address in place of the mask"
	}
	return fmt.Errorf("%s: %s", t.name, lines.Describe(fmt.Sprintf(what, table)))
}

func (t *savedText) verify() error {
	faults := []error{t.fault, t.refusal}
	for _, row := range textTables {
		faults = append(faults, t.unread(row.table))
	}
	return errors.Join(faults...)
}

// savedTexts returns the texts of a recording. It refuses those that cannot be
// read together with each other or with the dumps.
func (r *Recording) savedTexts() (texts []*savedText, err error) {
	holder := map[stocktext.Table]string{}
	for table, kind := range map[stocktext.Table]Kind{stocktext.ARP: ARP, stocktext.NDP: NDP} {
		if f := cmp.Or(r.files[kind], r.files[NetlinkNeighbors]); f != nil {
			holder[table] = f.Name
		}
	}
	var prompted *savedText // prompted is the first text whose prompts name the router.
	for _, f := range r.texts {
		text := f.savedText()
		if text.refusal != nil {
			return nil, text.refusal
		}
		if text.Router != "" {
			prompted = cmp.Or(prompted, text)
			if err := stocktext.OneRouter(prompted.Router, text.Router); err != nil {
				return nil, fmt.Errorf("%s and %s: %w", prompted.name, text.name, err)
			}
		}
		for _, table := range [...]stocktext.Table{stocktext.ARP, stocktext.NDP} {
			if !text.Has(table) {
				continue
			}
			if other, twice := holder[table]; twice {
				return nil, fmt.Errorf("%s and %s both have the table that %v shows; give one router's files at a time", other, f.Name, table)
			}
			holder[table] = f.Name
		}
		texts = append(texts, text)
	}
	named := slices.IndexFunc(texts, (*savedText).namesInterfaces)
	if named < 0 || r.interfaceList() != nil {
		return texts, nil
	}
	for _, f := range append(r.routeFiles(), r.files[ARP], r.files[NDP], r.files[NetlinkNeighbors], r.files[Netgraph]) {
		if f != nil {
			return nil, fmt.Errorf("%s knows interfaces only by number, and %s only by name; add %s, which has both, or give only text",
				f.Name, texts[named].name, InterfaceList.File())
		}
	}
	return texts, nil
}

func (t *savedText) namesInterfaces() bool {
	return t.Has(stocktext.ARP, stocktext.NDP, stocktext.Ifconfig, stocktext.BridgeHosts)
}

// textsWith returns the texts that have a table.
func (r *reader) textsWith(table stocktext.Table) []*savedText {
	return slices.DeleteFunc(slices.Clone(r.saved), func(t *savedText) bool { return !t.Has(table) })
}

// noteTextGaps records what each text lacks of the tables that it has.
func (r *reader) noteTextGaps(need source.Plan) {
	unneeded := map[stocktext.Table]bool{stocktext.ARP: !need.IPv4, stocktext.NDP: !need.IPv6, stocktext.Ngctl: !need.Netgraph}
	for _, text := range r.saved {
		r.out.Gaps.Damage(part.All, text.fault) // A text that is cut may have lost any table.
		for _, row := range textTables {
			if unneeded[row.table] {
				continue
			}
			section := text.Sections[row.table]
			r.out.Gaps.Damage(row.parts, text.unread(row.table))
			if section.Repeated != "" {
				r.out.Gaps.Add(row.parts, part.Partial, part.Unreadable,
					fmt.Errorf("%s: %v lists %q twice, so the text mixes two readings; the later lines are shown", text.name, row.table, section.Repeated))
			} else if section.RestartedAt != 0 {
				r.out.Gaps.Add(row.parts, part.Partial, part.Unreadable,
					fmt.Errorf("%s: line %d: %v lists its table again, so the text mixes two readings or two routers", text.name, section.RestartedAt, row.table))
			}
			if section.PagedAt != 0 {
				r.out.Gaps.Add(row.parts, part.Partial, part.Unreadable,
					fmt.Errorf("%s: line %d: the output of %v ends at a pager's --More--", text.name, section.PagedAt, row.table))
			}
			if section.Narrowed != "" && row.parts&part.Neighbors != 0 {
				r.out.Gaps.Add(row.parts, part.Partial, part.NotSaved, fmt.Errorf("%s has only what %q printed", text.name, section.Narrowed))
			}
		}
		if text.Stray.Count > 0 {
			r.out.Remarks = append(r.out.Remarks, text.name+": "+text.Stray.Describe("passed over, as no output of arp, ndp, ifconfig or ngctl"))
		}
	}
}

// addTextTable adds the ARP or the NDP table of a text, and reports whether any text has it.
func (r *reader) addTextTable(parts part.Set, table stocktext.Table) bool {
	texts := r.textsWith(table)
	if len(texts) == 0 {
		return false
	}
	text := texts[0]
	indexes := make([]uint16, len(text.Interfaces))
	for i, named := range text.Interfaces {
		if ifc := r.out.Interfaces.ByName(string(named.Name)); ifc != nil {
			indexes[i] = ifc.Index
		}
	}
	r.out.Neighbors = append(r.out.Neighbors, source.Dump{Name: text.name, Parts: parts, Decoded: &source.Decoded{
		Count: text.Len(table),
		Each:  func(visit func(*parse.Neighbor)) { text.EachNeighbor(table, indexes, visit) },
	}})
	if table == stocktext.ARP {
		r.out.Hostnames = text.Hostnames()
	}
	return true
}
