//go:build freebsd

package livetest

import (
	"fmt"
	"net/netip"
	"path/filepath"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/lab"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

// diff trusts the capture's answer for each node whose interface has not changed, so no change may escape it.
func TestDiffSeesInterfacesThatTookAnothersPlace(t *testing.T) {
	l := newLab(t)
	subscribers := l.AddSubscribers(40, false)
	for n, s := range subscribers {
		ok(t, "ifconfig", s.Name, "description", fmt.Sprint("acct-", n))
	}
	before := filepath.Join(t.TempDir(), "before.tgz")
	ok(t, ngarp, "capture", "--no-probe", before)

	a, b, remade := subscribers[3], subscribers[4], subscribers[5]
	ok(t, "ifconfig", a.Name, "name", "spare", "description", "acct-4")
	ok(t, "ifconfig", b.Name, "name", a.Name, "description", "acct-3")
	ok(t, "ifconfig", "spare", "name", b.Name)
	ok(t, "ngctl", "shutdown", fmt.Sprintf("[%v]:", remade.Node))
	twin := l.AddPort(lab.Tags(50))
	ok(t, "ifconfig", twin.Name, "ether", remade.MAC.String(), "description", "acct-5")
	l.AddAddress(twin.Name, netip.PrefixFrom(remade.Router, 30))

	type side struct {
		Description string
		Tags        []uint16
	}
	type change struct {
		Change string
		After  side
	}
	var moved []string
	for _, c := range decoded[change](t, ngarp, "diff", "--no-probe", "--by", "subscriber", before) {
		if c.Change == "moved" {
			moved = append(moved, fmt.Sprint(c.After))
		}
	}
	slices.Sort(moved)
	at := func(account string, p lab.Port) string { return fmt.Sprint(side{account, []uint16{p.Outer, p.Inner}}) }
	recorded.Same(t, moved, []string{at("acct-3", b.Port), at("acct-4", a.Port), at("acct-5", twin)})
}
