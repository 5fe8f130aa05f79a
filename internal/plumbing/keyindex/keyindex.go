// Package keyindex finds the items of a long list by key. It keeps only their
// positions, in a tenth of the memory of a map, which would copy every key.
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
	key, other   []byte
}

// New returns an Index for a list of some length. [Index.Reset] makes it ready.
func New(length int) *Index {
	return &Index{slots: make([]uint32, length+length/2+1), positionMask: uint32(1<<bits.Len(uint(length)) - 1), seed: maphash.MakeSeed()}
}

// Reset empties the index, and sets how keys are made from now on.
func (x *Index) Reset(keyOf KeyFunc) {
	if x.keyOf != nil {
		clear(x.slots)
	}
	x.keyOf = keyOf
}

// Put makes an item the holder of its key, and returns the one that was.
func (x *Index) Put(at int) (previous int, held bool) {
	if x.key = x.keyOf(x.key[:0], at); len(x.key) == 0 {
		return 0, false
	}
	slot, tag := x.slotOf(x.key)
	previous, held = x.holder(*slot)
	*slot = tag | uint32(at+1)
	return previous, held
}

// Get returns the holder of a key.
func (x *Index) Get(key []byte) (at int, held bool) {
	slot, _ := x.slotOf(key)
	return x.holder(*slot)
}

func (x *Index) holder(slot uint32) (at int, held bool) {
	return int(slot&x.positionMask) - 1, slot != 0
}

// slotOf returns the slot that has a key, or else the free one that would.
func (x *Index) slotOf(key []byte) (slot *uint32, tag uint32) {
	hash := maphash.Bytes(x.seed, key)
	tag = uint32(hash) &^ x.positionMask
	for i, _ := bits.Mul64(hash, uint64(len(x.slots))); ; i++ {
		if i == uint64(len(x.slots)) {
			i = 0
		}
		at, held := x.holder(x.slots[i])
		if !held {
			return &x.slots[i], tag
		}
		if x.slots[i]&^x.positionMask == tag {
			if x.other = x.keyOf(x.other[:0], at); bytes.Equal(x.other, key) {
				return &x.slots[i], tag
			}
		}
	}
}
