package source_test

import (
	"maps"
	"testing"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/parse"
)

func TestAMACOnTwoMembersOfABridgeIsBehindNeither(t *testing.T) {
	table := source.BridgeTable{}
	for _, host := range [][2]string{{"steady", "ix0"}, {"steady", "ix0"}, {"shared", "ix0"}, {"shared", "ix1"}, {"shared", "ix0"}} {
		table.Add(parse.MAC(host[0]), host[1])
	}
	if want := (source.BridgeTable{"steady": "ix0", "shared": ""}); !maps.Equal(table, want) {
		t.Errorf("got %q, want %q", table, want)
	}
}

func TestAHeaderRulesOutAnEifaceOnlyOnAnOldRelease(t *testing.T) {
	const unknown, untagged, tagged = 0, 14, 18
	for _, c := range []struct {
		release int
		header  uint8
		want    bool
	}{
		{1302001, tagged, true}, {1400097, tagged, true}, {1400097, untagged, false},
		{1401000, tagged, false}, {1500068, tagged, false}, {unknown, tagged, false},
	} {
		if got := source.HeaderRulesOutEiface(&parse.Interface{HeaderLen: c.header}, c.release); got != c.want {
			t.Errorf("%+v gives %t", c, got)
		}
	}
}
