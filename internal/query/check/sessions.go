package check

import (
	"fmt"
	"slices"
	"time"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// timeToDial is how long after a router's start its PPPoE customers have called again.
const timeToDial = 2 * time.Minute

// lostSessions finds a PPPoE server that has no session on any port. An interface goes with
// its session, so one reading seldom shows that there were any.
func lostSessions(e *evidence) []Finding {
	var circuits, nodes []string
	for _, port := range e.PPPoEPorts {
		if !e.isOnDownTrunk(port) && !e.ignored.hasPort(port) {
			circuits, nodes = append(circuits, port.Place().String()), append(nodes, nodeName(port))
		}
	}
	mayBePPPoE := func(m *member) bool { return m.Session() && (m.Port.Transport == ngbridge.PPPoE || m.Port.Unsure()) }
	if len(circuits) == 0 || e.hasMember(mayBePPPoE) {
		return nil
	}
	const shown = 4
	finding := Finding{Message: "the PPPoE server has no session", Nodes: distinct(nodes)}
	if known := distinct(circuits); len(known) > 0 {
		finding.Message += fmt.Sprint(" on ", query.Few(known, shown, func(name string) string { return name }))
	}
	servesEthernet := e.hasMember(func(m *member) bool { return !m.Session() && m.Diagnosis.Status == router.Active && !m.IsUplink() })
	switch {
	case slices.ContainsFunc(e.Nodes, hadSession):
	case time.Duration(e.Clock.Uptime)*time.Second < timeToDial:
		return nil
	case e.hasMember(func(m *member) bool { return m.Diagnosis.Status == router.Standby }):
		return nil
	case servesEthernet:
		finding.Severity = Warning // Such a router may listen for PPPoE, and have no customer for it.
	}
	return []Finding{finding}
}

// hadSession reports whether a node's interface is kept for the next call, and has carried one.
func hadSession(n router.Node) bool {
	return n.Type == ngbridge.TypeIface && n.Hooks == 0 && n.Interface != nil && n.Interface.Counters().InPackets > 0
}

func (e *evidence) hasMember(fits func(*member) bool) bool {
	return slices.ContainsFunc(e.rolls, func(roll *tagRoll) bool { return slices.ContainsFunc(roll.members, fits) })
}
