package kernel

import (
	"time"

	"github.com/ngarp/ngarp/parse"
)

// LinkDump is netlink's list of all interfaces, which the kernel writes while the caller does other work.
type LinkDump struct{ pending pendingDump }

// RequestLinks begins the only way to all descriptions that does not search the
// interfaces once for each. The caller must call [LinkDump.Each], once.
//
// It asks for netlink's whole list of links. The same request for one index can
// panic the kernel, and must never be made.
func (k *Kernel) RequestLinks() LinkDump {
	const ifinfomsgSize = 16
	return LinkDump{k.requestDump(netlinkRequest(rtmGetLink, ifinfomsgSize))}
}

// Each calls visit with the index and the description of every interface. The text is valid only during the call.
func (d LinkDump) Each(visit func(index uint16, description []byte)) error {
	const patience = 10 * time.Second // The kernel asks each driver for its carrier, and a network card can be slow to say.
	return d.pending.each(patience, func(m *parse.NetlinkScanner) {
		if m.Kind() == parse.KindInterface {
			visit(le.Uint16(m.Bytes()[netlinkIndexAt:]), m.Description())
		}
	})
}
