package apply_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
)

func TestAFailedJobGetsBackTheEntryThatAnothersSubnetTook(t *testing.T) {
	t.Parallel()
	const text = "circuit,description,gateway\nix0:100.1,,10.0.2.1/24\nix0:100.2,boris,100.64.0.1/32\n"
	start, _ := build(t, []row{
		blank.with(row{"circuit": "ix0:100.1", "gateway": "10.0.1.1/24"}, columns...),
		blank.with(row{"circuit": "ix0:100.2", "gateway": "100.64.0.1/32", "ip": "10.0.1.200", "mac": "02:5b:00:00:00:01"}, columns...),
	})
	for at := range 500 {
		m := start.Clone()
		m.Before = func(string) error {
			if len(m.Calls)-1 == at {
				return kernel.ENOBUFS
			}
			return nil
		}
		err := realRun(t, m, text, filepath.Join(t.TempDir(), "journal"))
		if strings.Contains(fmt.Sprint(err), "setting the description") {
			if router := strings.Join(describe(m), "\n"); !strings.Contains(router, "entry 10.0.1.200") {
				t.Errorf("the entry is lost:\n%s", router)
			}
			return
		}
	}
	t.Error("the description never failed")
}
