// Package join pairs ARP and NDP entries with their interfaces and circuits.
//
// The table of [Interfaces] is built once and probed by index for each entry,
// so a listing costs one pass over each dump. The package stands between parse and
// ngbridge, which decode, and package router, which most programs should use.
package join

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"iter"
	"math"
	"slices"
	"sync"

	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
)

// Interface is an interface of the list, with its addresses and counters.
type Interface struct {
	parse.Interface
	// Port is the interface's node and circuit. It is nil until netgraph was asked.
	Port *ngbridge.Port
	// Details is what the interface list does not hold. It is nil if none of that is known.
	Details *Details
	// FIB is the routing table for the packets that come in by the interface.
	FIB FIB
	// Lacks is what the input does not say. It is empty for a kernel's own list.
	Lacks Fact

	// replaced says that the record must not be used to name an entry.
	replaced bool
	abi      parse.ABI
	// records is the interface's own record in the dump, followed by those of its
	// addresses. They are decoded on demand, since most listings need none of them.
	records []byte
	// described stands in for records if the interface is known from no dump.
	described *Described
}

// Addresses yields the interface's IP addresses, as far as the dump has them.
func (i *Interface) Addresses() iter.Seq[parse.Address] {
	return func(yield func(parse.Address) bool) {
		if i.described != nil {
			for _, address := range i.described.Addresses {
				address.Index = i.Index
				if !yield(address) {
					return
				}
			}
		}
		for s := parse.NewScanner(i.addressRecords(), i.abi); s.Next(); {
			if address := s.Address(); address.Prefix.Addr().IsValid() && !yield(address) {
				return
			}
		}
	}
}

// addressRecords passes over the interface's own record, which was checked and starts with its length.
func (i *Interface) addressRecords() []byte {
	if len(i.records) == 0 {
		return nil
	}
	return i.records[binary.LittleEndian.Uint16(i.records):]
}

// SameAddresses reports whether two interfaces are sure to have the same addresses, at far less cost than listing them.
func (i *Interface) SameAddresses(other *Interface) bool {
	return i.described == nil && other.described == nil && i.abi == other.abi &&
		bytes.Equal(i.addressRecords(), other.addressRecords())
}

// Counters returns the interface's traffic counters.
func (i *Interface) Counters() parse.Counters {
	s := parse.NewScanner(i.records, i.abi)
	s.Next()
	return s.Counters()
}

// Interfaces is a kernel's interface list. A nil *Interfaces is an empty one.
type Interfaces struct {
	list []Interface
	// slots gives, for each interface index, its position in list plus one.
	slots []int32

	// byName is built on first use, because a plain listing goes by index alone.
	byName     map[string]*Interface
	byNameOnce sync.Once
	// laggHasLivePort is by the MAC that a lagg shares with its ports, and is built on first use too.
	laggHasLivePort map[string]bool
	laggsOnce       sync.Once
}

// NewInterfaces reads a NET_RT_IFLIST or NET_RT_IFLISTL dump, which it keeps.
// With an error it still returns the interfaces before the fault.
func NewInterfaces(dump []byte, abi parse.ABI) (*Interfaces, error) {
	t := new(Interfaces)
	s := parse.NewScanner(dump, abi)
	start := 0
	for s.Next() {
		switch s.Kind() {
		case parse.KindUnknown:
			continue
		case parse.KindInterface:
			start = s.Offset()
			if len(t.list) == cap(t.list) {
				t.makeRoom(start, len(dump)-start)
			}
			// The record is decoded into its place, since copying it there would cost as much again.
			t.list = t.list[:len(t.list)+1]
			ifc := &t.list[len(t.list)-1]
			s.InterfaceInto(&ifc.Interface)
			ifc.abi = s.ABI()
			t.indexLast()
		case parse.KindAddress:
			if len(t.list) == 0 || s.AddressIndex() != t.list[len(t.list)-1].Index {
				return t, &parse.Error{Offset: s.Offset(), Err: fmt.Errorf("%w: an address does not follow its interface", parse.ErrMalformed)}
			}
		default:
			return t, misplaced(&s, "an interface list")
		}
		t.list[len(t.list)-1].records = dump[start : s.Offset()+len(s.Bytes())]
	}
	return t, s.Err()
}

// makeRoom grows the list by what the rest of a dump should hold, going by the part that was read.
func (t *Interfaces) makeRoom(read, left int) {
	const sample, shortestRecord = 256, 128
	more := min(left/shortestRecord+1, sample)
	if len(t.list) > 0 {
		// A sixteenth to spare is usually enough, and a quarter of the list keeps the copying linear.
		expected := min(left/max(read/len(t.list), shortestRecord), math.MaxUint16)
		more = max(expected+expected/16+1, len(t.list)/4)
	}
	t.list = append(make([]Interface, 0, len(t.list)+more), t.list...)
}

// Described is an interface that is known from no dump, such as one that ifconfig printed.
type Described struct {
	parse.Interface
	Addresses []parse.Address
	// Lacks is what the description does not say.
	Lacks Fact
}

// With returns a new list that has some more interfaces, which it keeps. Each needs
// an index that no other has.
func (t *Interfaces) With(more []Described) *Interfaces {
	all := &Interfaces{list: make([]Interface, 0, t.Len()+len(more))}
	if t != nil {
		all.list, all.slots = append(all.list, t.list...), slices.Clone(t.slots)
	}
	for i := range more {
		all.list = append(all.list, Interface{Interface: more[i].Interface, Lacks: more[i].Lacks, described: &more[i]})
		all.indexLast()
	}
	return all
}

func misplaced(s *parse.Scanner, dump string) error {
	return &parse.Error{Offset: s.Offset(), Err: fmt.Errorf("%w: %s cannot hold this %v record (%v)", parse.ErrMalformed, dump, s.Kind(), s.Type())}
}

// indexLast lets the newest interface of the list be found by its index.
func (t *Interfaces) indexLast() {
	ifc := &t.list[len(t.list)-1]
	// An index can pass to a new interface while the kernel writes the list.
	if old := t.ByIndex(ifc.Index); old != nil {
		old.replaced = true
	}
	if missing := int(ifc.Index) + 1 - len(t.slots); missing > 0 {
		t.slots = append(t.slots, make([]int32, max(missing, len(t.slots)))...)
	}
	ifc.replaced = len(ifc.Name) == 0 // An interface has no name while it is being attached.
	t.slots[ifc.Index] = int32(len(t.list))
}

// Len returns the number of interface records.
func (t *Interfaces) Len() int {
	if t == nil {
		return 0
	}
	return len(t.list)
}

// ByIndex returns the interface with an index, or nil.
func (t *Interfaces) ByIndex(index uint16) *Interface {
	if t == nil || int(index) >= len(t.slots) || t.slots[index] == 0 {
		return nil
	}
	if ifc := &t.list[t.slots[index]-1]; !ifc.replaced {
		return ifc
	}
	return nil
}

// ByName returns the interface with a name, or nil.
func (t *Interfaces) ByName(name string) *Interface {
	if t == nil {
		return nil
	}
	t.byNameOnce.Do(func() {
		t.byName = make(map[string]*Interface, len(t.list))
		for ifc := range t.All() {
			t.byName[string(ifc.Name)] = ifc
		}
	})
	return t.byName[name]
}

// All yields the interfaces in the kernel's order, which is oldest first.
func (t *Interfaces) All() iter.Seq[*Interface] {
	return func(yield func(*Interface) bool) {
		for i := range t.Len() {
			if !t.list[i].replaced && !yield(&t.list[i]) {
				return
			}
		}
	}
}
