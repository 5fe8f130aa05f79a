package source

import (
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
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
	// Saved says that Data comes from a file. A netlink dump must then have its end
	// mark, which the live reader checks by itself and leaves out.
	Saved bool
	// Decoded takes the place of Data for a table that was read from text.
	Decoded *Decoded
	// Packed takes the place of Data for a table that the live reader has
	// decoded. Fault is what stopped the live reader early.
	Packed *join.Neighbors
	Fault  error
}

// Decoded is a table that is no longer in the kernel's bytes.
type Decoded struct {
	Count int
	Each  func(visit func(*parse.Neighbor))
}

// Estimate returns about how many entries the dump has.
func (d *Dump) Estimate() int {
	switch {
	case d.Packed != nil:
		return d.Packed.Len()
	case d.Decoded != nil:
		return d.Decoded.Count
	}
	// All are taken to be as long as the first. From the routing socket and from netlink alike, an entry starts with its length.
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
	switch {
	case d.Packed != nil:
		d.Packed.Each(visit)
		return d.Fault
	case d.Decoded != nil:
		d.Decoded.Each(visit)
	case d.Netlink:
		err = eachFromNetlink(d.Data, d.Saved, visit)
	default:
		err = join.EachNeighbor(d.Data, d.ABI, visit)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", d.Name, err)
	}
	return nil
}

func eachFromNetlink(dump []byte, mustEnd bool, visit func(*parse.Neighbor)) error {
	ended := false
	var n parse.Neighbor
	s := parse.NewNetlinkScanner(dump)
	for s.Next() {
		ended = s.Type() == parse.NetlinkDone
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
	if s.Err() == nil && mustEnd && !ended {
		return &parse.Error{Offset: len(dump), Err: errors.New("the dump has no end: the kernel's closing NLMSG_DONE is missing, so entries may be too")}
	}
	return s.Err()
}
