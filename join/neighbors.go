package join

import "github.com/ngarp/ngarp/parse"

// EachNeighbor calls visit for each entry of an ARP or NDP dump, up to the first
// fault. The entry is valid only during the call.
func EachNeighbor(dump []byte, abi parse.ABI, visit func(*parse.Neighbor)) error {
	var n parse.Neighbor
	s := parse.NewScanner(dump, abi)
	for s.Next() {
		if !isEntry(&s) {
			if s.Kind() == parse.KindUnknown {
				continue
			}
			return misplaced(&s, neighborDump)
		}
		if visit != nil {
			n = s.Neighbor()
			visit(&n)
		}
	}
	return s.Err()
}

// AppendNeighbors appends the entries of an ARP or NDP dump that pass a test, which may be
// nil. They share no memory with the dump. With an error it has appended those before the fault.
func AppendNeighbors(entries []parse.Neighbor, dump []byte, abi parse.ABI, keep func(*parse.Neighbor) bool) ([]parse.Neighbor, error) {
	macs := make([]byte, 0, (cap(entries)-len(entries))*parse.EthernetMACSize)
	s := parse.NewScanner(dump, abi)
	for s.Next() {
		if !isEntry(&s) {
			if s.Kind() == parse.KindUnknown {
				continue
			}
			return entries, misplaced(&s, neighborDump)
		}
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
	return entries, s.Err()
}

const neighborDump = "an ARP or NDP dump"

func isEntry(s *parse.Scanner) bool {
	return s.Kind() == parse.KindNeighbor && s.Type() == parse.TypeGet
}
