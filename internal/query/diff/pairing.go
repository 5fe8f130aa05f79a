package diff

import (
	"iter"

	"github.com/ngarp/ngarp/internal/plumbing/keyindex"
	"github.com/ngarp/ngarp/join"
)

// unpaired is the rows of one reading that have no partner yet.
type unpaired struct {
	rows    []join.Row
	waiting []bool
	count   int
}

func (o options) unpaired(rows []join.Row) unpaired {
	u := unpaired{rows: rows, waiting: make([]bool, len(rows))}
	for at := range rows {
		u.waiting[at] = o.counts(&rows[at])
		if u.waiting[at] {
			u.count++
		}
	}
	return u
}

func (u *unpaired) all() iter.Seq2[int, *join.Row] {
	return func(yield func(int, *join.Row) bool) {
		for at, waiting := range u.waiting {
			if waiting && !yield(at, &u.rows[at]) {
				return
			}
		}
	}
}

func (u *unpaired) take(at int) *join.Row {
	u.waiting[at] = false
	u.count--
	return &u.rows[at]
}

// pairing finds which earlier row became which later one.
type pairing struct {
	options
	old, current unpaired
	index        *keyindex.Index // index finds the old rows by their keys.
}

func newPairing(old, current []join.Row, o options) *pairing {
	return &pairing{o, o.unpaired(old), o.unpaired(current), keyindex.New(len(old))}
}

// keyParts says what two rows must share, besides the address, to be a pair.
type keyParts uint8

const (
	place keyParts = 1 << iota
	mac
	name
)

// appendKey appends nothing if the row must not be paired by so little.
func (o options) appendKey(key []byte, row *join.Row, by keyParts) []byte {
	perLink := row.IP.IsLinkLocalUnicast() || !row.IP.IsValid()
	if perLink && by&place == 0 && (by&mac == 0 || len(row.MAC) == 0) {
		return key
	}
	key, _ = row.IP.AppendBinary(append(key, byte(row.IP.BitLen()))) // AppendBinary cannot fail.
	field := func(b []byte) { key = append(append(key, byte(len(b))), b...) }
	if by&mac != 0 {
		field(row.MAC)
	}
	if by&name != 0 {
		field(row.InterfaceName())
	}
	switch circuit := row.Circuit(); {
	case by&place == 0:
	case circuit.Known() && !o.NoCircuits:
		key = circuit.AppendTo(append(key, 'c'))
	case perLink:
		key = append(append(key, 'i'), row.InterfaceName()...)
	}
	return key
}

// pair takes the rows that have the same key. Several with one key pair off in order.
func (p *pairing) pair(by keyParts, paired func(before, after *join.Row)) {
	if p.old.count == 0 || p.current.count == 0 {
		return
	}
	p.index.Reset(func(key []byte, at int) []byte { return p.appendKey(key, &p.old.rows[at], by) })
	nextAlike := map[int]int{}
	for at := len(p.old.rows) - 1; at >= 0; at-- {
		if !p.old.waiting[at] {
			continue
		}
		if later, held := p.index.Put(at); held {
			nextAlike[at] = later
		}
	}

	var key []byte
	for at, row := range p.current.all() {
		key = p.appendKey(key[:0], row, by)
		partner, held := p.index.Get(key)
		if !held || !p.old.waiting[partner] {
			continue
		}
		paired(p.old.take(partner), p.current.take(at))
		if next, more := nextAlike[partner]; more {
			p.index.Put(next)
		}
	}
}
