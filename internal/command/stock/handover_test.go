package stock_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/command/stock"
)

func TestHandOverNeverRunsItself(t *testing.T) {
	linked, system := t.TempDir(), t.TempDir()
	self, _ := os.Executable()
	if os.Symlink(self, filepath.Join(linked, "arp")) != nil || os.WriteFile(filepath.Join(system, "arp"), nil, 0o700) != nil {
		t.Skip("this system has no symbolic links")
	}
	var ran, environment []string
	exec := func(path string, argv, env []string) error {
		ran, environment = append([]string{path}, argv...), env
		return nil
	}
	if err := stock.HandOver(stock.ARP, nil, []string{linked, t.TempDir()}, exec); err == nil || ran != nil {
		t.Errorf("with only itself to run, it ran %q", ran)
	}
	err := stock.HandOver(stock.ARP, []string{"-d", "a b"}, []string{linked, system}, exec)
	if err != nil || !slices.Equal(ran, []string{system + "/arp", "arp", "-d", "a b"}) {
		t.Fatalf("it ran %q: %v", ran, err)
	}

	// Where ngarp has taken the program's place, the one that was moved aside is run.
	if err := os.WriteFile(filepath.Join(linked, "arp.stock"), nil, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := stock.HandOver(stock.ARP, nil, []string{linked, system}, exec); err != nil || !slices.Equal(ran, []string{linked + "/arp.stock", "arp"}) {
		t.Errorf("it ran %q: %v", ran, err)
	}

	// A copy of ngarp is another file, and is told by what it inherits.
	name, value, _ := strings.Cut(environment[len(environment)-1], "=")
	t.Setenv(name, value)
	if stock.HandOver(stock.ARP, nil, []string{system}, exec) == nil {
		t.Error("a copy handed over again")
	}
	ran = nil
	if stock.HandOver(stock.ARP, nil, []string{linked}, exec) != nil || ran[0] != linked+"/arp.stock" {
		t.Errorf("a copy with the program beside it ran %q", ran)
	}
}
