package check

import (
	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/router"
)

// Check is one kind of thing that can be wrong.
type Check struct {
	Name string
	// Severities are the statuses that its findings can cause, the worst first. OK marks one that is only of interest.
	Severities []Status
	// Needs is the parts of a reading that must be whole for the check to be right.
	Needs part.Set
	// find returns the findings, with their Check left unset. One whose Severity is unset gets the worst.
	find func(*evidence) []Finding
}

var (
	critical          = []Status{Critical}
	criticalOrWarning = []Status{Critical, Warning}
	warning           = []Status{Warning}
	info              = []Status{OK}
)

// Checks is every check, in the order in which findings of one severity are
// shown. To add a check, add a row here and write its function.
var Checks = []Check{
	{Name: trunkDown, Severities: critical, Needs: part.Circuits, find: downTrunks},
	faultCheck(router.Down),
	faultCheck(router.Blocked),
	faultCheck(router.Unplugged),
	faultCheck(router.NoRoute),
	faultCheck(router.WrongMAC),
	faultCheck(router.WrongAddress),
	{Name: "duplicate-ip", Severities: criticalOrWarning, Needs: part.Neighbors | part.Interfaces | part.Links, find: duplicateIPs},
	{Name: "silent-tag", Severities: critical, Needs: part.Neighbors | part.Circuits, find: silentTags},
	{Name: "no-sessions", Severities: criticalOrWarning, Needs: part.Circuits, find: lostSessions},
	{Name: "duplicate-mac", Severities: warning, Needs: part.Neighbors, find: duplicateMACs},
	{Name: "many-macs", Severities: warning, Needs: part.Neighbors, find: circuitsWithManyMACs},
	{Name: "unhooked-node", Severities: warning, Needs: part.Graph, find: unhookedNodes},
	{Name: "unfiltered-hook", Severities: warning, Needs: part.Graph, find: unfilteredHooks},
	{Name: "silent-circuit", Severities: info, Needs: part.Neighbors | part.Circuits, find: silentCircuits},
	{Name: "absent-interface", Severities: info, Needs: part.Graph | part.Interfaces, find: absentInterfaces},
}

// trunkDown is the check whose findings take the place of all others on their trunks.
const trunkDown = "trunk-down"

// Names returns the name of each check.
func Names() (names []string) {
	for _, c := range Checks {
		names = append(names, c.Name)
	}
	return names
}
