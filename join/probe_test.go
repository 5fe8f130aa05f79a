package join_test

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"

	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

func TestWhatAnInterfacesAddressesTell(t *testing.T) {
	host := netip.MustParseAddr("10.0.0.2")
	for prefix, want := range map[string]string{
		"":            "far ends [], any false, has the host false",
		"10.0.0.1/30": "far ends [10.0.0.2], any true, has the host true",
		"10.0.0.6/30": "far ends [10.0.0.5], any true, has the host false",
		"10.0.0.3/31": "far ends [10.0.0.2], any true, has the host true",
		"10.0.0.1/29": "far ends [], any true, has the host true",
		"fe80::1/31":  "far ends [], any true, has the host false",
	} {
		described := join.Described{Interface: parse.Interface{Name: []byte("ngeth0"), Index: 1}}
		if prefix != "" {
			described.Addresses = []parse.Address{{Prefix: netip.MustParsePrefix(prefix)}}
		}
		ifc := new(join.Interfaces).With([]join.Described{described}).ByIndex(1)
		if got := fmt.Sprintf("far ends %v, any %t, has the host %t", slices.Collect(ifc.FarEnds()), ifc.HasAnyAddress(), ifc.HasSubnetOf(host)); got != want {
			t.Errorf("%q: %s", prefix, got)
		}
	}
}

func TestDetailsAreEmptyUntilTheyAreRead(t *testing.T) {
	var ifc join.Interface
	if ifc.CARP() != nil || ifc.Probes() != nil || ifc.Traffic().Over != 0 || ifc.Service().Prefixes() != 0 {
		t.Errorf("at first: %+v", ifc.Details)
	}
	*ifc.Detail() = join.Details{
		CARP: make([]join.CARP, 1), Probes: make([]join.Probe, 2), Traffic: &join.Traffic{Over: 3},
		Service: &join.Service{Routes: make([]netip.Prefix, 1), UnlistedPrefixes: 3},
	}
	if len(ifc.CARP()) != 1 || len(ifc.Probes()) != 2 || ifc.Traffic().Over != 3 || ifc.Service().Prefixes() != 4 {
		t.Errorf("then: %+v", ifc.Details)
	}
}
