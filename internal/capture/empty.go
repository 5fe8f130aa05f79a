package capture

import (
	"fmt"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/parse"
)

// doubtEmptyTables marks a neighbor table that is empty although it cannot be: the
// kernel keeps an entry for each of the router's own addresses on Ethernet. A failed
// redirection or a full disk leaves such a file, which would look like an outage.
func (r *reader) doubtEmptyTables() {
	for _, dump := range r.out.Neighbors {
		isEmpty := len(dump.Data) == 0 && dump.Decoded == nil && !dump.Netlink
		// A capture's metadata lists the size of each file, so there an empty table was saved empty.
		if isEmpty && r.meta.Members == nil && r.out.Gaps.Whole(dump.Parts) && r.hasOwnEntry(dump.Parts == part.ARP) {
			r.out.Gaps.Add(dump.Parts, part.Partial, part.Unreadable, fmt.Errorf("%s is empty, though the interfaces have addresses that would be in it", dump.Name))
		}
	}
}

func (r *reader) hasOwnEntry(ipv4 bool) bool {
	for ifc := range r.out.Interfaces.All() {
		if ifc.Type != parse.IfEthernet && ifc.Type != parse.IfVLAN || !ifc.Up() || ifc.Flags&parse.InterfaceNoARP != 0 {
			continue
		}
		for own := range ifc.Addresses() {
			if own.Prefix.Addr().Is4() == ipv4 {
				return true
			}
		}
	}
	return false
}
