package apply

// This file refuses the jobs that the running kernel could not do, or that would take frames from others.
// What any reading can tell, package provision has checked before.

import (
	"errors"
	"fmt"
	"slices"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/query/provision"
	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/parse"
	"github.com/ngarp/ngarp/router"
)

// outerTag is the first tag of some circuits on a trunk.
type outerTag struct {
	trunk string
	tag   uint16
}

func outerOf(circuit ngbridge.Circuit) outerTag { return outerTag{circuit.Trunk, circuit.Tags[0]} }

// outerUse is what is on an outer tag, but for those who leave it. The kernel takes that tag off each
// frame before netgraph or a vlan(4) sees it, and forgets its protocol. So a tag cannot serve both protocols.
type outerUse struct {
	// parent is the vlan(4) that has this tag alone, or nil.
	parent         *job
	parentProtocol kernel.VLANProtocol
	// user names one that gets its frames by the tag, if any does. It is the parent only if that carries nobody.
	user string
	// stuck is one that was to leave and could not, or nil.
	stuck *provision.Existing
}

func (r *run) outer(circuit ngbridge.Circuit) *outerUse {
	key := outerOf(circuit)
	if r.outers[key] == nil {
		r.outers[key] = new(outerUse)
	}
	return r.outers[key]
}

func outerProtocol(port *ngbridge.Port) kernel.VLANProtocol {
	if protocols := port.TagProtocols(); len(protocols) > 0 {
		return kernel.VLANProtocol(protocols[0])
	}
	return 0
}

// surveyOuters notes who stays on each outer tag.
func (r *run) surveyOuters() {
	for _, port := range r.snap.PPPoEPorts {
		if len(port.Circuit.Tags) > 0 {
			r.outer(port.Circuit).user = "a PPPoE server"
		}
	}
	for sub := range r.snap.EveryInterface() {
		circuit, j := sub.Port.Place(), r.byIndex[sub.Interface.Index]
		if len(circuit.Tags) == 0 || j.leaves() {
			continue
		}
		outer := r.outer(circuit)
		if sub.Interface.Type == parse.IfVLAN && len(circuit.Tags) == 1 {
			outer.parent, outer.parentProtocol = j, outerProtocol(sub.Port)
			if j == nil {
				outer.parent = &job{line: lineOf(&sub), has: setup{up: sub.Interface.Up()}}
			}
			if outer.user != "" || j == nil && isBare(&sub) {
				continue
			}
		}
		outer.user = string(sub.Interface.Name)
	}
}

// isBare reports whether a vlan(4) has no use of its own.
func isBare(sub *router.Subscriber) bool {
	return sub.Infrastructure && sub.Interface.Description() == "" && (sub.Port.Node == nil || sub.Port.Node.Hooks == 0)
}

func (r *run) checkPlan() {
	if slices.ContainsFunc(r.jobs, func(j *job) bool { return j.places }) {
		r.surveyOuters()
	}
	for _, j := range r.jobs {
		switch {
		case j.want == nil:
		case j.Is != nil && j.Is.Foreign != "":
			r.refuseForeign(j)
		case j.places:
			if err := r.checkPlace(j.want); err != nil {
				r.faults.Add(j.want.Line, subfile.Circuit, "%v", err)
			}
		}
	}
	r.checkTagFilters()
}

// refuseForeign refuses the columns of a job that would take apart a circuit which apply could not build again.
func (r *run) refuseForeign(j *job) {
	for column := range (j.Differs & (placeColumns | limitColumns | subfile.FIB | subfile.Gateway)).All() {
		r.faults.Add(j.want.Line, column, "apply leaves this of %s alone, as it could not build it again: %s", j.Is.Name(), j.Is.Foreign)
	}
}

// checkPlace checks that the frames of a row's circuit can reach its interface, and belong to nobody else.
func (r *run) checkPlace(row *subfile.Row) error {
	t, err := r.trunk(row.Circuit.Trunk)
	if err != nil {
		return err
	}
	outer, tag := r.outer(row.Circuit), row.Circuit.Tags[0]
	if row.IsVLAN {
		err = checkVLANPlace(t, outer, row)
	} else {
		err = r.checkNgethPlace(t, outer, row)
	}
	for _, vlan := range t.rivals(row) {
		if err == nil {
			err = r.checkUnused(vlan, tag)
		}
	}
	return err
}

func checkVLANPlace(t *trunk, outer *outerUse, row *subfile.Row) error {
	switch {
	case t.keepsFrames:
		return fmt.Errorf("no frame reaches a vlan(4) on %s, since netgraph has its hook lower and gives nothing back to hook upper", t.Name)
	case outer.parent != nil && outer.parentProtocol != protocolOf(row) && outer.user != "":
		return fmt.Errorf("%s has outer tag %d with the other protocol", outer.user, row.Circuit.Tags[0])
	case outer.parent != nil && outer.parent.name == outer.user:
		return fmt.Errorf("%s ends at the outer tag, and a tag cannot both end a circuit and carry others", outer.user)
	}
	return nil
}

func (r *run) checkNgethPlace(t *trunk, outer *outerUse, row *subfile.Row) error {
	protocol, tags := protocolOf(row), row.Circuit.Tags
	vlan := t.taking(protocol, tags[0])
	switch {
	case t.refusal != "":
		return errors.New(t.refusal)
	case vlan == nil && (len(t.chain) > 1 || t.end != nil && t.end.ID != t.ether):
		return fmt.Errorf("%s has no ng_vlan for %s, and apply does not know where to put one among its nodes", t.Name, row.Cell(subfile.VLANProto))
	case outer.user != "" && (vlan == nil || vlan.filters[tags[0]] == ""):
		return fmt.Errorf("an ngeth would take the frames of outer tag %d from %s", tags[0], outer.user)
	case vlan == nil:
		return nil
	}
	link := vlan.hooks[vlan.filters[tags[0]]]
	if len(tags) == 1 || !leadsToVLAN(link) {
		return r.checkUnused(vlan, tags[0])
	}
	inner, err := r.vlanNode(link.Peer.ID)
	if err != nil {
		return err
	}
	if inner.protocol != kernel.Dot1Q {
		return fmt.Errorf("ng_vlan node %v takes inner tags of protocol %#x", link.Peer, uint16(inner.protocol))
	}
	return r.checkUnused(inner, tags[1])
}

// checkUnused refuses a tag whose hook leads to somebody, also if that has lost its filter.
func (r *run) checkUnused(vlan *vlanNode, tag uint16) error {
	hook, how := vlan.filters[tag], "takes the tag"
	if usual := hookNames(tag)[0]; hook == "" && !vlan.filtered[usual] {
		hook, how = usual, "has no filter for the tag"
	}
	user, err := r.user(vlan.hooks[hook])
	if user != nil {
		return fmt.Errorf("hook %s of ng_vlan node %v %s, and leads to %s node %v", hook, vlan.id, how, user.Type, user)
	}
	return err
}

// checkTagFilters refuses a first vlan(4) on a card that would then pass only its tags, and so cut off the ngeth there.
func (r *run) checkTagFilters() {
	firstVLANs := map[string]*subfile.Row{}
	for _, j := range slices.Backward(r.jobs) {
		if j.places && j.want.IsVLAN {
			firstVLANs[j.want.Circuit.Trunk] = j.want
		}
	}
	if len(firstVLANs) == 0 {
		return
	}
	hasNgeth := map[string]bool{}
	for sub := range r.snap.EveryInterface() {
		trunk := sub.Port.Circuit.Trunk
		if sub.Interface.Type == parse.IfVLAN {
			delete(firstVLANs, trunk)
		} else if len(sub.Port.Circuit.Tags) > 0 && !r.byIndex[sub.Interface.Index].leaves() {
			hasNgeth[trunk] = true
		}
	}
	for trunk, row := range firstVLANs {
		if !hasNgeth[trunk] {
			continue
		}
		card, err := r.kernel.Capabilities(trunk)
		if err != nil {
			r.faults.Add(row.Line, subfile.Kind, "asking %s: %v", trunk, err)
		} else if card.Enabled&kernel.CanFilterTags != 0 {
			r.faults.Add(row.Line, subfile.Kind, "with a vlan(4), %[1]s may drop the tags of netgraph's circuits; first run: ngarp iface set %[1]s -vlanhwfilter", trunk)
		}
	}
}
