package join

import (
	"bytes"
	"encoding/binary"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/parse"
)

// Stamp tells the states of an interface apart within one run of the program.
type Stamp uint64

var stampSeed = maphash.MakeSeed()

// Stamp returns a number that changes when the interface is made again, is renamed, goes up or down, or gets
// other addresses, and with any setting whose time the kernel notes, such as the description. A nil interface has 0.
func (i *Interface) Stamp() Stamp {
	if i == nil {
		return 0
	}
	type state struct {
		name, changed, addresses uint64
		epoch                    uint32
		up                       bool
	}
	sum := func(b []byte) uint64 { return maphash.Bytes(stampSeed, b) }
	return Stamp(maphash.Comparable(stampSeed, state{sum(i.Name), sum(i.lastChange()), sum(i.addressRecords()), i.Epoch, i.Up()}))
}

// LastChange returns the Unix time at which the interface last got a setting, or went up or down, if its record tells.
func (i *Interface) LastChange() (unix int64, known bool) {
	// The seconds come first, and their low 32 bits are enough whatever the size of time_t.
	var seconds [4]byte
	copy(seconds[:], i.lastChange())
	unix = int64(binary.LittleEndian.Uint32(seconds[:]))
	return unix, unix != 0
}

// IsSurelySameAs reports whether an interface is sure to be the very one that an earlier reading has. The time of day at which it was made or
// last changed tells it from its twin after a boot or on another router. So the answer is no for one that has got a new setting since.
func (i *Interface) IsSurelySameAs(earlier *Interface) bool {
	if i == nil || i.Index != earlier.Index || i.Epoch != earlier.Epoch || !bytes.Equal(i.Name, earlier.Name) || !bytes.Equal(i.MAC, earlier.MAC) {
		return false
	}
	changed := i.lastChange()
	return bytes.Equal(changed, earlier.lastChange()) && slices.ContainsFunc(changed, func(b byte) bool { return b != 0 })
}

func (i *Interface) lastChange() []byte {
	s := parse.NewScanner(i.records, i.abi)
	s.Next()
	return s.LastChange()
}

// OneInterface returns the interface that some of [parse.InterfaceRecords] are about, which it keeps, or nil if they are damaged.
func OneInterface(records []byte) *Interface {
	s := parse.NewScanner(records, parse.Auto)
	if !s.Next() || s.Kind() != parse.KindInterface {
		return nil
	}
	return &Interface{Interface: s.Interface(), abi: s.ABI(), records: records}
}

// Recount returns the counters in newer records at the interface's index, unless they have another [Stamp]. The interface may be nil.
func (i *Interface) Recount(records []byte) (n parse.Counters, isSame bool) {
	if i == nil {
		return n, false
	}
	if n, isSame := parse.NewCounters(i.records, records); isSame {
		return n, true
	}
	now := OneInterface(records)
	if now.Stamp() != i.Stamp() {
		return n, false
	}
	return now.Counters(), true
}

// Detached returns a copy of an interface from a dump that keeps no reading in memory.
// Of the details it has the description, the limits and the shapers.
func (i *Interface) Detached() *Interface {
	detached := OneInterface(slices.Clone(i.records))
	detached.Port, detached.FIB = i.Port.Detached(), i.FIB
	if i.Details != nil {
		service := Service{Limits: i.Service().Limits, Shapers: slices.Clone(i.Service().Shapers)}
		detached.Details = &Details{Description: strings.Clone(i.Description()), Service: &service}
	}
	return detached
}
