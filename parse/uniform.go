package parse

// A kernel usually gives all records of a dump one length and layout. Such a dump
// is checked in one go, and any record can then be read by its number.

import "math"

type uniform struct {
	// first stands on the first record.
	first  Scanner
	linkAt int // This is the offset of the link address within a record.
}

func (u *uniform) check(dump []byte, abi ABI, kind Kind, linkSlot int) bool {
	u.first = NewScanner(dump, abi)
	s := &u.first
	if !s.readNext() || s.Kind() != kind {
		return false
	}
	u.linkAt = int(s.layout.slots[linkSlot])
	return s.layout.countAlike(s.Bytes(), dump, math.MaxInt)*u.size() == len(dump)
}

func (u *uniform) size() int { return u.first.end }

// Len returns the number of records.
func (u *uniform) Len() int { return len(u.first.dump) / u.size() }

// Index returns the interface index in a record.
func (u *uniform) Index(number int) uint16 {
	at := number*u.size() + u.linkAt + sdlIndex
	return le.Uint16(u.first.dump[at : at+sizeofShort])
}

// UniformNeighbors is an ARP or NDP dump whose records all have one layout.
type UniformNeighbors struct{ uniform }

// NewUniformNeighbors returns nil for any other dump, which a [Scanner] may still be able to read.
func NewUniformNeighbors(dump []byte) *UniformNeighbors {
	u := new(UniformNeighbors)
	if !u.check(dump, Auto, KindNeighbor, rtaxGateway) || u.first.Type() != TypeGet {
		return nil
	}
	return u
}

// NeighborInto decodes a record.
func (u *UniformNeighbors) NeighborInto(number int, n *Neighbor) {
	u.first.decodeNeighbor(u.first.dump[number*u.size():], n)
}

// UniformInterfaces is an interface list with no addresses, whose records all have one layout.
type UniformInterfaces struct {
	uniform
	epochAt int
}

// NewUniformInterfaces returns nil for any other dump, which a [Scanner] may still be able to read.
func NewUniformInterfaces(dump []byte) *UniformInterfaces {
	u := new(UniformInterfaces)
	// Both ABIs read such a list alike, and Auto would search all of it for a difference.
	if !u.check(dump, LP64, KindInterface, rtaxIfp) {
		return nil
	}
	u.epochAt = ifmData + ifDataLayoutOf(dump[ifmData:]).epoch
	return u
}

// Name returns the Name of an [Interface]. Its capacity goes on into the dump, so do not append to it.
func (u *UniformInterfaces) Name(number int) []byte {
	at := number*u.size() + u.linkAt
	return u.first.dump[at+sdlData : at+sdlData+int(u.first.dump[at+sdlNlen])]
}

// Type returns the Type of an [Interface].
func (u *UniformInterfaces) Type(number int) IfType {
	return IfType(u.first.dump[number*u.size()+ifmData+ifiType])
}

// Epoch returns the Epoch of an [Interface].
func (u *UniformInterfaces) Epoch(number int) uint32 {
	at := number*u.size() + u.epochAt
	return le.Uint32(u.first.dump[at : at+sizeofInt])
}
