// Package keyindex finds the items of a long list by key. The questions that pair
// or group every entry of a router use it in place of a map.
//
// An [Index] keeps only positions in the list, at six bytes an item, and makes a key
// again whenever it needs one. A map would keep a copy of every key.
// BenchmarkAgainstAMap compares the two.
package keyindex

import (
	"bytes"
	"hash/maphash"
	"math/bits"
)

// KeyFunc appends the key of the item at a position. An item with an empty key
// is left out of the index.
type KeyFunc func(key []byte, at int) []byte

// Index is a hash table of positions, with one position for each key.
type Index struct {
	// A slot is a position plus one, or zero if it is free. The bits above the
	// position come from the hash, and spare most comparisons of unequal keys.
	slots        []uint32
	positionMask uint32
	seed         maphash.Seed
	keyOf        KeyFunc
	key, other   []byte // These buffers are used again for each key that is made.
}

// New returns an Index for a list of the given length. [Index.Reset] must be called
// before it is used.
func New(length int) *Index {
	// A third of the slots always stay free, so every search ends, and ends soon.
	return &Index{slots: make([]uint32, length+length/2+1), positionMask: uint32(1<<bits.Len(uint(length)) - 1), seed: maphash.MakeSeed()}
}

// Reset empties the index, and sets how keys are made from now on.
func (x *Index) Reset(keyOf KeyFunc) {
	if x.keyOf != nil {
		clear(x.slots)
	}
	x.keyOf = keyOf
}

// Put records the item at a position under its key. If another item had that key,
// Put replaces it and returns its position.
func (x *Index) Put(at int) (previous int, held bool) {
	x.key = x.keyOf(x.key[:0], at)
	if len(x.key) == 0 {
		return 0, false
	}
	slot, tag := x.slotOf(x.key)
	previous, held = x.holder(*slot)
	*slot = tag | uint32(at+1)
	return previous, held
}

// Get returns the position of the last item that was put under a key.
func (x *Index) Get(key []byte) (at int, held bool) {
	slot, _ := x.slotOf(key)
	return x.holder(*slot)
}

// holder returns the position in a slot, and whether the slot has one.
func (x *Index) holder(slot uint32) (at int, held bool) {
	return int(slot&x.positionMask) - 1, slot != 0
}

// slotOf returns the slot that has a key, or else the free one that would.
func (x *Index) slotOf(key []byte) (slot *uint32, tag uint32) {
	hash := maphash.Bytes(x.seed, key)
	tag = uint32(hash) &^ x.positionMask
	// The high half of the product maps the hash to a slot without a division. From
	// there the search tries one slot after another.
	for i, _ := bits.Mul64(hash, uint64(len(x.slots))); ; i++ {
		if i == uint64(len(x.slots)) {
			i = 0
		}
		at, held := x.holder(x.slots[i])
		if !held {
			return &x.slots[i], tag
		}
		if x.slots[i]&^x.positionMask == tag {
			x.other = x.keyOf(x.other[:0], at)
			if bytes.Equal(x.other, key) {
				return &x.slots[i], tag
			}
		}
	}
}
