package plugin

import (
	"strings"
	"testing"
)

func TestEveryListOfVendorsCounts(t *testing.T) {
	r, err := parseRequest([]byte(`{"command":"show","vendors":["02AA00 Large","02AA001 Medium"]}`))
	if err != nil {
		t.Fatal(err)
	}
	makers, err := r.makers()
	if got := makers.Of([]byte{2, 0xaa, 0, 0, 0, 1}) + " " + makers.Of([]byte{2, 0xaa, 0, 0x10, 0, 1}); err != nil || got != "Large Medium" {
		t.Error(got, err)
	}
}

func TestARepeatedKeyIsRefused(t *testing.T) {
	if _, err := parseRequest([]byte(`{"command":"show","args":"a","args":"b"}`)); err == nil || !strings.Contains(err.Error(), `"args" twice`) {
		t.Error(err)
	}
}
