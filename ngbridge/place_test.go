package ngbridge_test

import (
	"testing"

	"github.com/ngarp/ngarp/ngbridge"
)

func TestOuterTag(t *testing.T) {
	for want, circuit := range map[string]ngbridge.Circuit{"": {}, "ix0": {Trunk: "ix0"}, "ix0:0": {Trunk: "ix0", Tags: []uint16{0}}, "ix0:100": {Trunk: "ix0", Tags: []uint16{100, 7}}} {
		if got := (&ngbridge.Port{Circuit: circuit}).OuterTag().String(); got != want {
			t.Errorf("%v has %q", circuit, got)
		}
	}
}
