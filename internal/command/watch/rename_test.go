package watch_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/command/watch"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/parse"
)

// The kernel tells of a link's state from another thread than the one that renames
// the interface, so that message can arrive before, within or after the rename's two.
func TestAMessageThatCrossesARenameChangesNoName(t *testing.T) {
	const renaming = parse.InterfaceRenaming
	ngeth := synth.QinQ(1, 0).Interfaces[2].Interface
	said := func(name string, isRenaming bool) parse.Interface {
		ifc := ngeth
		ifc.Name = []byte(name)
		if isRenaming {
			ifc.Flags |= renaming
		}
		return ifc
	}
	left := func(name string) []byte { return synth.NetlinkInterface(parse.NetlinkDelLink, said(name, true)) }
	here := func(name string, isRenaming bool) []byte {
		return synth.NetlinkInterface(parse.NetlinkNewLink, said(name, isRenaming))
	}
	leaves, arrives := left("ngeth0"), here("ann", true)
	const renamed, isNew = "renamed ngeth0 -> ann circuit ix0:101.2", "new 192.0.2.1 66:69:72:73:74:21 on ann circuit ix0:101.2"
	for name, c := range map[string]struct {
		messages [][]byte
		want     []string
	}{
		"none":                  {[][]byte{leaves, arrives}, []string{renamed, isNew}},
		"old name, late":        {[][]byte{leaves, arrives, here("ngeth0", false)}, []string{renamed, isNew}},
		"old name, late, flag":  {[][]byte{leaves, arrives, here("ngeth0", true)}, []string{renamed, isNew}},
		"old name, within":      {[][]byte{leaves, here("ngeth0", false), arrives}, []string{renamed, isNew}},
		"new name, and no flag": {[][]byte{leaves, here("ann", false), arrives}, []string{renamed, isNew}},
		"a true rename back": {
			[][]byte{leaves, arrives, left("ann"), here("ngeth0", true), leaves, arrives},
			[]string{renamed, "renamed ann -> ngeth0 circuit ix0:101.2", renamed, isNew},
		},
	} {
		t.Run(name, func(t *testing.T) {
			r := synth.QinQ(1, 0)
			fake := scripted.FromRouter(t, r)
			got := play(t, fake, watch.Options{}, func() {
				r.Interfaces[2].Name = []byte("ann")
				fake.Become(r)
				fake.Events = append(slices.Clone(c.messages), heard(ngeth.Index, "192.0.2.1", "first!"))
			})
			recorded.Same(t, got, c.want)
		})
	}

	// After a loss, the old name can be that of the next interface on the same index.
	t.Run("old name, before an overflow", func(t *testing.T) {
		fake := scripted.FromRouter(t, synth.QinQ(1, 0))
		got := play(t, fake, watch.Options{}, func() {
			fake.Events = [][]byte{leaves, arrives, here("ngeth0", false), heard(ngeth.Index, "192.0.2.1", "first!"), nil}
		})
		at := slices.IndexFunc(got, func(line string) bool { return strings.HasPrefix(line, "new 192.0.2.1") })
		if at < 0 || !strings.Contains(got[at], " on ngeth0") {
			t.Errorf("the entry is not on ngeth0: %q", got)
		}
	})
}
