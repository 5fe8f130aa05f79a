//go:build unix

package apply

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func TestEachNetworkStackHasItsOwnJournal(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	for _, c := range []struct {
		folder, want string
		jailed       uint32
		loopback     uint16
	}{
		{folder, filepath.Join(folder, "ngarp-apply.csv"), 0, 1},
		{filepath.Join(folder, "absent"), filepath.Join(os.TempDir(), "ngarp-apply.csv"), 0, 1},
		{folder, filepath.Join(folder, "ngarp-apply-vnet7.csv"), 1, 7},
		{folder, filepath.Join(folder, "ngarp-apply-vnet9.csv"), 1, 9},
	} {
		r := synth.NewRouter(synth.AMD64)
		r.Named("lo0").Index = c.loopback
		m := scripted.NewMachine(t, r)
		m.Settings["security.jail.jailed"] = c.jailed
		k := kernel.New(m)
		if got, err := journalIn(c.folder, k); got != c.want || err != nil {
			t.Errorf("got %s and %v, want %s", got, err, c.want)
		}
		k.Close()
	}
}

func TestAJournalThatAnotherUserMayHaveChosenIsRefused(t *testing.T) {
	t.Parallel()
	const byAll = 0o777
	for want, plant := range map[string]func(path string) []error{
		"every user can write": func(path string) []error { return []error{os.Chmod(path, byAll)} },
		"hard link":            func(path string) []error { return []error{os.Link(path, path+"2")} },
		"symbolic link": func(path string) []error {
			return []error{os.Rename(path, path+"2"), os.Symlink(path+"2", path), os.Chmod(filepath.Dir(path), byAll)}
		},
	} {
		r := &run{Options: Options{Journal: filepath.Join(t.TempDir(), "journal")}}
		written := os.WriteFile(r.Journal, []byte("circuit,state\nix0:100.1,suspended\n"), 0o600)
		if journal, err := r.readJournal(); journal == nil {
			t.Fatal(written, err)
		}
		planted := plant(r.Journal)
		if journal, err := r.readJournal(); journal != nil || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q; planting gave %v", err, want, planted)
		}
	}
}
