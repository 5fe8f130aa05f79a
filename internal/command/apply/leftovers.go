package apply

// This file clears up after a run that was killed.
//
// While an ngeth is being built, moved or removed, its node's name has a mark. A marked ngeth that
// is on a circuit only lacked the last step. Any other serves nobody, so it is removed, and its row
// is then built like a new one. Nodes with no interface above them are left to [run.freeHook].

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/netgraph/ngmsg"
	"github.com/ngarp/ngarp/internal/query/provision"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// markPrefix is put before the name that the node had.
const markPrefix = "ngarp~"

// beginRemoval makes sure that the next run would remove an interface. One with IPv6 can lose its addresses just
// before it goes. --prune would then spare it, as a vlan(4) with no address or as one that no row can describe.
func (r *run) beginRemoval(l *line) error {
	if l.eiface != 0 {
		return r.unplug(l)
	}
	if err := r.kernel.SetDescription(l.name, provision.RemovalMark); err != nil {
		return fmt.Errorf("marking %s: %w", l.name, err)
	}
	return nil
}

func (r *run) mark(l *line) error {
	if l.isMarked {
		return nil
	}
	name := markPrefix + l.nodeName
	if l.nodeName == "" || len(name) >= ngmsg.NameSize {
		name = fmt.Sprint(markPrefix, "eiface", l.eiface)
	}
	if err := r.graph.SetName(at(l.eiface), name); err != nil {
		return fmt.Errorf("marking node %v: %w", l.eiface, err)
	}
	l.nodeName, l.isMarked = cmp.Or(l.nodeName, strings.TrimPrefix(name, markPrefix)), true
	return nil
}

func (r *run) unmark(l *line) error {
	if err := r.graph.SetName(at(l.eiface), strings.TrimPrefix(l.nodeName, markPrefix)); err != nil {
		return fmt.Errorf("naming node %v: %w", l.eiface, err)
	}
	l.isMarked = false
	return nil
}

// repair finishes or removes one thing that a killed run left.
type repair func() error

// clearLeftovers reports whether it found any, so that the reading is out of date.
func (r *run) clearLeftovers() (found bool, err error) {
	r.flushes = newFlushes()
	repairs, err := r.findLeftovers()
	for _, do := range repairs {
		if err == nil {
			err = do()
		}
	}
	if len(r.flushes.discarded) > 0 {
		r.Notes = append(r.Notes, "removed what an earlier run left half built, moved or removed: "+few(maps.Values(r.flushes.discarded)))
	}
	// An entry that cannot be put back is no reason to stop, since the file may have it.
	if lost := r.restoreEntries(); lost != nil {
		r.Notes = append(r.Notes, lost.Error())
	}
	return len(repairs) > 0, err
}

// findLeftovers only reads.
func (r *run) findLeftovers() (repairs []repair, err error) {
	trunks := map[string]bool{}
	for i := range r.file.Rows {
		trunks[r.file.Rows[i].Circuit.Trunk] = true
	}
	for sub := range r.snap.EveryInterface() {
		var found repair
		switch node := sub.Port.Node; {
		case provision.IsBeingRemoved(&sub):
			found = func() error { return r.discard(&sub) }
		case node == nil:
		case node.Type == ngbridge.TypeEther && node.Hooks > 0 && trunks[string(sub.Interface.Name)]:
			found, err = r.unfinishedHooking(node.ID)
		case node.Type != ngbridge.TypeEiface:
		case strings.HasPrefix(node.Name, markPrefix) && sub.Port.Circuit.Known():
			l := lineOf(&sub)
			found = func() error { return r.unmark(&l) }
		case strings.HasPrefix(node.Name, markPrefix), r.isJustMade(&sub):
			found = func() error { return r.discard(&sub) }
		}
		if err != nil {
			return nil, err
		}
		if found != nil {
			repairs = append(repairs, found)
		}
	}
	return repairs, nil
}

func (r *run) discard(sub *router.Subscriber) error {
	for own := range sub.Interface.Addresses() {
		r.flushes.note(own.Prefix)
	}
	if err := r.destroy(new(lineOf(sub))); err != nil {
		return err
	}
	r.flushes.discarded[sub.Interface.Index] = string(sub.Interface.Name)
	return nil
}

// isJustMade reports whether an ngeth was made for a row, and not yet marked. It then has nothing that could be lost.
func (r *run) isJustMade(sub *router.Subscriber) bool {
	ifc, hook := sub.Interface, sub.Port.Unfiltered
	if hook == nil || ifc.Up() || ifc.HasAnyAddress() || ifc.Description() != "" || sub.Bridged() {
		return false
	}
	// The place has the last tag only if the names of the node's hooks tell it.
	place := sub.Port.Place()
	return slices.ContainsFunc(r.file.Rows, func(row subfile.Row) bool {
		last := len(row.Circuit.Tags) - 1
		return last >= 0 && slices.Contains(hookNames(row.Circuit.Tags[last]), hook.Name) &&
			(place.Equal(row.Circuit) || place.Equal(ngbridge.Circuit{Trunk: row.Circuit.Trunk, Tags: row.Circuit.Tags[:last]}))
	})
}
