package kernel_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

// The kernel cuts a bridge's list to fit without saying so, and the first try has room for 4096.
func TestABridgeListIsNeverCutShort(t *testing.T) {
	for _, count := range []int{0, 3, 4097} {
		r := synth.NewRouter(synth.AMD64)
		want := map[string]string{}
		for i := range count {
			want[string([]byte{2, 0, 0, 0, byte(i >> 8), byte(i)})] = fmt.Sprint("vlan", i)
		}
		r.AddInterface("bridge0", parse.IfBridge).Hosts = want
		k := kernel.New(scripted.FromRouter(t, r))
		hosts, hostsErr := k.BridgeHosts("bridge0")
		members, membersErr := k.BridgeMembers("bridge0")
		if err := errors.Join(hostsErr, membersErr); err != nil || len(hosts) != count || len(members) != count {
			t.Fatalf("got %d hosts and %d members, want %d: %v", len(hosts), len(members), count, err)
		}
		for _, host := range hosts {
			if member := want[string(host.MAC)]; host.Member != member || !slices.Contains(members, kernel.BridgeMember{Name: member}) {
				t.Fatalf("%v is behind %q, want the member %q", host.MAC, host.Member, member)
			}
		}
		if _, err := k.BridgeHosts("bridge1"); !errors.Is(err, kernel.ENXIO) {
			t.Errorf("a bridge that does not exist gives %v", err)
		}
	}
}
