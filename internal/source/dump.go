package source

import (
	"encoding/binary"
	"fmt"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router/part"
)

// Dump is an ARP or NDP table as the kernel gave it.
type Dump struct {
	// Name says in a message where the dump came from.
	Name string
	// Parts says which of the two tables it holds. A netlink dump can hold both.
	Parts part.Set
	Data  []byte
	ABI   parse.ABI
	// Netlink says that Data is netlink messages, and not routing-socket ones.
	Netlink bool
}

// Estimate returns the number of entries, if all are as long as the first. In
// both encodings an entry starts with its length.
func (d *Dump) Estimate() int {
	const shortestEntry = 64
	if len(d.Data) < shortestEntry {
		return 0
	}
	return len(d.Data) / max(shortestEntry, int(binary.LittleEndian.Uint16(d.Data)))
}

// Each calls visit for each entry up to the first fault, whose error names the
// dump. The entry is valid only during the call.
func (d *Dump) Each(visit func(*parse.Neighbor)) error {
	var err error
	if d.Netlink {
		err = eachFromNetlink(d.Data, visit)
	} else {
		err = join.EachNeighbor(d.Data, d.ABI, visit)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", d.Name, err)
	}
	return nil
}

func eachFromNetlink(dump []byte, visit func(*parse.Neighbor)) error {
	var n parse.Neighbor
	s := parse.NewNetlinkScanner(dump)
	for s.Next() {
		switch {
		case s.Type() == parse.NetlinkNewNeigh:
			n = s.Neighbor()
			visit(&n)
		case s.Errno() != 0:
			return &parse.Error{Offset: s.Offset(), Err: fmt.Errorf("the kernel ended the dump with error %d", s.Errno())}
		case s.Kind() != parse.KindStatus && s.Kind() != parse.KindUnknown:
			return &parse.Error{Offset: s.Offset(), Err: fmt.Errorf("%w: a neighbor dump cannot hold %v", parse.ErrMalformed, s.Type())}
		}
	}
	return s.Err()
}
