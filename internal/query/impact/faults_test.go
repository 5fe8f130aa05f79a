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
