package ngbridge_test

import (
	"os"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/ngbridge"
)

func TestTheManualListsEachTypeWhereItBelongs(t *testing.T) {
	page, err := os.ReadFile("../docs/circuits.md")
	must(t, err)
	table, rest, _ := strings.Cut(string(page), "The other types")
	unknown, _, _ := strings.Cut(rest, "\n\n")
	for _, kind := range ngbridge.KnownTypes() {
		if name := "`" + string(kind) + "`"; !strings.Contains(table, name) || strings.Contains(unknown, name) && kind != "ksocket" {
			t.Errorf("%s is known, and the manual does not say so", kind)
		}
	}
}
