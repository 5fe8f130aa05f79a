package live

import (
	"errors"

	"github.com/ngarp/ngarp/internal/part"
)

// hiddenInJail is the parts of which a jail with no vnet is shown, with no error, only
// what concerns its own addresses. It sees every interface, but not their other addresses.
const hiddenInJail = part.Neighbors | part.Interfaces | part.Routes

var errJailed = errors.New("a jail with no vnet of its own is not shown all neighbors, addresses and routes; run ngarp on the host")

// noteJail keeps what a jail is shown from passing for all that the router has.
func (r *reader) noteJail() {
	// Only arp and ndp read no addresses. They draw no conclusion, and say no more than the stock tools.
	if r.need.Addresses && r.Kernel.SharesHostNetwork() {
		r.out.Gaps.Add(hiddenInJail, part.Partial, part.Unreadable, errJailed)
		r.isJailed = true
	}
}
