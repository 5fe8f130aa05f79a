package impact_test

import (
	"bytes"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/snapshot"
	"github.com/ngarp/ngarp/router"
)

func TestAShaperThatDropsAllIsNoNewLimit(t *testing.T) {
	const pass, drop = 1, 2
	before, after := access(0), access(5)
	shape(before, 5e6)
	shape(after, 5e6)
	car := after.Named("ngeth1").Node.Hooks[0].Peer
	car.Setting = bytes.ReplaceAll(car.Setting, []byte{pass, pass, drop}, []byte{drop, drop, drop})
	got := events(t, []*router.Snapshot{snapshot.Of(t, "before", before, need)}, []*router.Snapshot{snapshot.Of(t, "after", after, need)})
	recorded.Same(t, got, []string{"fault acct-1"})
}

func TestAVLANThatLeavesItsBridgeIsGone(t *testing.T) {
	const view = `lo0: flags=8049<UP,LOOPBACK,RUNNING,MULTICAST> metric 0 mtu 16384
	groups: lo
ix0: flags=8843<UP,BROADCAST,RUNNING,SIMPLEX,MULTICAST> metric 0 mtu 1500
	ether 02:00:00:00:00:01
ix0.21: flags=8843<UP,BROADCAST,RUNNING,SIMPLEX,MULTICAST> metric 0 mtu 1500
	description: acct-21
	ether 02:00:00:00:00:01
	groups: vlan
	vlan: 21 vlanproto: 802.1q vlanpcp: 0 parent interface: ix0
bridge0: flags=8843<UP,BROADCAST,RUNNING,SIMPLEX,MULTICAST> metric 0 mtu 1500
	ether 02:00:00:00:00:02
	inet 100.96.0.1 netmask 0xffff0000 broadcast 100.96.255.255
	groups: bridge
`
	const entry = "? (100.96.0.21) at 02:00:00:00:00:21 on bridge0 expires in 900 seconds [bridge]\n"
	const member = "\tmember: ix0.21 flags=143<LEARNING,DISCOVER,AUTOEDGE,AUTOPTP>\n"
	saved := func(text string) []*router.Snapshot {
		return []*router.Snapshot{snapshot.OfFiles(t, "router", map[string][]byte{"ifconfig.txt": []byte(text), "arp.txt": []byte(entry)}, need)}
	}
	recorded.Same(t, events(t, saved(view+member), saved(view)), []string{"gone acct-21"})
	recorded.Same(t, events(t, saved(view+member), saved(view+member)), nil)
}
