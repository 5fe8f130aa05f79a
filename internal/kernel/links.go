package kernel

import (
	"time"

	"github.com/ngarp/ngarp/parse"
)

// EachLink calls visit with the index and the description of every interface.
// The text is valid only during the call. This is the only way to all descriptions
// that does not search the interfaces once for each.
//
// It asks for netlink's whole list of links. The same request for one index can
// panic the kernel, and must never be made.
func (k *Kernel) EachLink(visit func(index uint16, description []byte)) error {
	const (
		ifinfomsgSize = 16
		// The kernel asks each driver for its carrier, and a network card can be slow to say.
		patience = 10 * time.Second
	)
	return k.netlinkDump(netlinkRequest(rtmGetLink, ifinfomsgSize), patience, func(m *parse.NetlinkScanner) {
		if m.Kind() == parse.KindInterface {
			visit(le.Uint16(m.Bytes()[netlinkIndexAt:]), m.Description())
		}
	})
}
