package join

import "github.com/ngarp/ngarp/parse"

// EachNeighbor calls visit for each entry of an ARP or NDP dump, up to the first
// fault. The entry is valid only during the call.
func EachNeighbor(dump []byte, abi parse.ABI, visit func(*parse.Neighbor)) error {
	var n parse.Neighbor
	s := entryScanner{Scanner: parse.NewScanner(dump, abi)}
	for s.nextEntry() {
		n = s.Neighbor()
		visit(&n)
	}
	return s.err
}

// AppendNeighbors appends the entries of an ARP or NDP dump that pass a test, which may be
// nil. They share no memory with the dump. With an error it has appended those before the fault.
func AppendNeighbors(entries []parse.Neighbor, dump []byte, abi parse.ABI, keep func(*parse.Neighbor) bool) ([]parse.Neighbor, error) {
	macs := make([]byte, 0, (cap(entries)-len(entries))*parse.EthernetMACSize)
	s := entryScanner{Scanner: parse.NewScanner(dump, abi)}
	for s.nextEntry() {
		entries = append(entries, s.Neighbor())
		n := &entries[len(entries)-1]
		if keep != nil && !keep(n) {
			entries = entries[:len(entries)-1]
			continue
		}
		start := len(macs)
		macs = append(macs, n.MAC...)
		n.MAC = macs[start:len(macs):len(macs)]
	}
	return entries, s.err
}

// entryScanner reads a dump that may hold nothing but ARP or NDP entries.
type entryScanner struct {
	parse.Scanner
	err error
}

// nextEntry moves to the next entry. It passes over records of unknown kinds, which a later kernel may add.
func (s *entryScanner) nextEntry() bool {
	for s.Next() {
		if s.Kind() == parse.KindNeighbor && s.Type() == parse.TypeGet {
			return true
		}
		if s.Kind() != parse.KindUnknown {
			s.err = misplaced(&s.Scanner, "an ARP or NDP dump")
			return false
		}
	}
	s.err = s.Err()
	return false
}
