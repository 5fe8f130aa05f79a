package join

import "github.com/ngarp/ngarp/parse"

// EachNeighbor calls visit for each entry of an ARP or NDP dump, up to the first
// fault. The entry is valid only during the call.
func EachNeighbor(dump []byte, abi parse.ABI, visit func(*parse.Neighbor)) error {
	var n parse.Neighbor
	s := parse.NewScanner(dump, abi)
	for s.Next() {
		switch {
		case s.Kind() == parse.KindNeighbor && s.Type() == parse.TypeGet:
			s.NeighborInto(&n)
			visit(&n)
		case s.Kind() != parse.KindUnknown: // A later kernel may add records of other kinds.
			return misplaced(&s, "an ARP or NDP dump")
		}
	}
	return s.Err()
}
