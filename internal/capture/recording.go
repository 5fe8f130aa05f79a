// Package capture reads and writes recordings of a router: capture files,
// folders of dumps, single dumps, and the saved output of the stock tools.
// It never writes a member to disk.
package capture

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/parse"
)

// File is one member of a recording.
type File struct {
	Kind Kind
	Name string // Name says in a message where the file came from.
	// FIB is the number of the routing table in a file of kind Routes.
	FIB uint16

	data  []byte
	fault error
	load  func() ([]byte, error) // load is set until a file that is read on demand has been read.
	text  *savedText
}

// Bytes returns the content. With an error, it is the part that can be trusted.
func (f *File) Bytes() ([]byte, error) {
	if f.load != nil {
		f.data, f.fault = f.load()
		f.load = nil
		if f.fault != nil {
			f.fault = fmt.Errorf("%s: %w", f.Name, f.fault)
		}
	}
	return f.data, f.fault
}

// Recording is the files of one router at one time. A copy can be added to
// without changing the original.
type Recording struct {
	ABI   parse.ABI // ABI forces the layout of the routing dumps, which is otherwise detected.
	Limit int64     // Limit bounds all input, after decompression. Zero stands for DefaultLimit.

	names []string
	files [memberKinds]*File
	// texts has the output of the stock tools, which can come in any number of files.
	texts []*File
	// otherFIBs has the routing tables of the FIBs above 0.
	otherFIBs map[uint16]*File
	// hasContainer says that a folder or an archive was added, and not only single files.
	hasContainer bool
	meta         Meta
	used         int64
	blank        []string // blank has the empty files that are named like a neighbor table.
	faults       []error  // faults are those of an archive, and not of one of its members.
}

// Name returns what the recording was read from.
func (r *Recording) Name() string { return strings.Join(r.names, ", ") }

// RouterName returns the host name in the capture, or else the name of its first file.
func (r *Recording) RouterName() string {
	if r.meta.Hostname != "" || len(r.names) == 0 {
		return r.meta.Hostname
	}
	return filepath.Base(r.names[0])
}

// Inputs returns how many paths or streams were added.
func (r *Recording) Inputs() int { return len(r.names) }

// wasReadTogether reports whether the files are those of one capture of a kernel.
func (r *Recording) wasReadTogether() bool {
	return r.meta.Members != nil && !r.meta.Assembled && r.Inputs() == 1
}

// Files returns the members.
func (r *Recording) Files() []*File {
	files := slices.DeleteFunc(slices.Clone(r.files[:]), func(f *File) bool { return f == nil })
	for _, fib := range slices.Sorted(maps.Keys(r.otherFIBs)) {
		files = append(files, r.otherFIBs[fib])
	}
	return append(files, r.texts...)
}

// Faults returns what is wrong with the containers that the members came in.
func (r *Recording) Faults() []error { return slices.Clone(r.faults) }

// Meta returns the content of the recording's meta.json.
func (r *Recording) Meta() Meta { return r.meta }

func (r *Recording) limit() int64 { return cmp.Or(r.Limit, DefaultLimit) }

// unpacked returns data, decompressed if need be, and counts it against the limit.
func (r *Recording) unpacked(data []byte, kind Kind) (_ []byte, err error) {
	most := r.allowanceFor(kind)
	if isGzip(data) {
		data, err = inflate(data, most)
	}
	if int64(len(data)) > most.bytes {
		return nil, most.exceeded
	}
	r.used += int64(len(data))
	return data, err
}

// AddBytes adds a capture, a dump or saved text, gzipped or not. It keeps data.
// Damage that leaves a part to show is no error here, but a fault of the reading.
func (r *Recording) AddBytes(name string, data []byte) error {
	r.names = append(slices.Clip(r.names), name)
	kind, err := r.classify(name, data)
	if err != nil {
		return err
	}
	if kind == unknown {
		r.blank = append(slices.Clip(r.blank), name)
		return nil
	}
	data, err = r.unpacked(data, kind)
	if err != nil {
		err = fmt.Errorf("%s: %w", name, err)
		if !errors.Is(err, errCut) {
			return err
		}
	}
	if kind == archive {
		return r.addArchive(name, data, err)
	}
	f := &File{Kind: kind, Name: name, data: data, fault: err}
	if kind == Routes {
		f.FIB = fibOfFile(filepath.Base(name)) // Nothing in the dump says which FIB it is of.
	}
	return r.add(f)
}

// classify decides from the head of a file whether the rest is worth reading.
// It returns unknown and no error for an empty table.
func (r *Recording) classify(name string, head []byte) (Kind, error) {
	var broken error
	if isGzip(head) {
		head, broken = inflateHead(head)
	}
	kind := sniff(head)
	named := kindOfFile(filepath.Base(name))
	switch {
	case kind == unknown && broken != nil:
		return unknown, fmt.Errorf("%s: offset %d: the compressed data is cut or corrupt: %w", name, len(head), broken)
	case len(head) == 0 && (named == ARP || named == NDP):
		return unknown, nil
	case kind == unknown:
		return unknown, notADump(name, head)
	case kind == compressed:
		return unknown, fmt.Errorf("%s: this is %s", name, kinds[kind].prose)
	case kind == archive && claimedSize(head) > r.limit():
		return unknown, fmt.Errorf("%s: %w", name, r.allowanceFor(kind).exceeded)
	}
	return kind, nil
}

func (r *Recording) add(f *File) error {
	old := r.files[f.Kind]
	if f.FIB != 0 {
		old = r.otherFIBs[f.FIB]
	}
	switch {
	case f.Kind.isSavedText():
		r.texts = append(slices.Clip(r.texts), f)
	case old == nil && f.FIB != 0:
		// The map is copied, because a copy of the Recording may share it.
		others := map[uint16]*File{f.FIB: f}
		maps.Copy(others, r.otherFIBs)
		r.otherFIBs = others
	case old == nil:
		r.files[f.Kind] = f
	default:
		return fmt.Errorf("%s and %s are both %s; give one router's files at a time", old.Name, f.Name, kinds[f.Kind].prose)
	}
	if f.Kind != Metadata {
		return nil
	}
	data, err := f.Bytes()
	if err != nil {
		return err
	}
	r.meta, err = parseMeta(data)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name, err)
	}
	return nil
}

// slot is a place in a capture that one file can fill.
type slot struct {
	kind Kind
	fib  uint16
}

// slotOf returns the slot that a file's name stands for. Its kind is unknown if there is none.
func slotOf(name string) slot {
	if fib := fibOfFile(name); fib != 0 {
		return slot{Routes, fib}
	}
	return slot{kind: kindOfFile(name)}
}

func (s slot) file() string {
	if s.fib != 0 {
		return fibFile(s.fib)
	}
	return s.kind.File()
}

func compareSlots(a, b slot) int {
	return cmp.Or(cmp.Compare(a.kind, b.kind), cmp.Compare(a.fib, b.fib))
}

// member is a file in a folder or an archive, whose name says what it must be.
type member struct {
	name string
	read func() ([]byte, error)
}

// hasDump reports whether some members have any of the kernel's own bytes.
func hasDump(members map[slot]member) bool {
	for s := range members {
		if s.kind.Encoding() != TextEncoding {
			return true
		}
	}
	return false
}

// errLost says that a capture does not have a file which it was written with.
var errLost = errors.New("the file is missing, though meta.json lists it")

// addMembers adds the files of one folder or archive.
func (r *Recording) addMembers(container string, members map[slot]member, texts []*File) error {
	if len(members)+len(texts) == 0 {
		return fmt.Errorf("%s: not a capture: it holds no %s, %s or other dump", container, ARP.File(), InterfaceList.File())
	}
	r.hasContainer = true
	r.texts = slices.Concat(r.texts, texts)
	// The metadata is read first, because a newer format may give the other files another meaning.
	var sizes map[string]int64
	if m, present := members[slot{kind: Metadata}]; present {
		if err := r.addMember(slot{kind: Metadata}, m, nil); err != nil {
			return err
		}
		sizes = r.meta.Members
	}
	for name := range sizes {
		if s := slotOf(name); s.kind != unknown && members[s].read == nil {
			members[s] = member{container + ": " + name, func() ([]byte, error) { return nil, errLost }}
		}
	}
	delete(members, slot{kind: Metadata})
	if len(members) > mostFIBs {
		return fmt.Errorf("%s: it holds the routes of more than %d FIBs, which is the limit", container, mostFIBs)
	}
	for _, s := range sorting.Sorted(maps.Keys(members), compareSlots) {
		if err := r.addMember(s, members[s], sizes); err != nil {
			return err
		}
	}
	return nil
}

// addMember adds a file that is read only when it is needed, and must then have the size that the metadata lists.
func (r *Recording) addMember(s slot, m member, sizes map[string]int64) error {
	return r.add(&File{Kind: s.kind, FIB: s.fib, Name: m.name, load: func() ([]byte, error) {
		data, err := m.read()
		found := sniff(data)
		size, listed := sizes[s.file()]
		switch {
		case len(data) == 0 && err == nil && (s.kind == InterfaceList || s.kind == ExtendedInterfaceList):
			return nil, errors.New("offset 0: the file is empty, though every kernel has an interface")
		case found != unknown && !s.kind.admits(found):
			return nil, fmt.Errorf("offset 0: this is %s, not %s", kinds[found].prose, kinds[s.kind].prose)
		case err == nil && listed && int64(len(data)) != size:
			return data, fmt.Errorf("offset %d: the file ends here, where %s gives it %d bytes", len(data), Metadata.File(), size)
		}
		return data, err
	}})
}

// admits reports whether a member of this kind may have content of the kind that was found.
func (k Kind) admits(found Kind) bool {
	switch k {
	case Events, NetlinkEvents:
		return found.Encoding() == k.Encoding()
	case InterfaceList, ExtendedInterfaceList:
		return found == InterfaceList || found == ExtendedInterfaceList
	case Ngctl, StockText:
		return found.isSavedText()
	case Metadata, Links:
		return found < memberKinds && found.Encoding() == TextEncoding // The JSON decoder will give the better message.
	}
	return found == k
}
