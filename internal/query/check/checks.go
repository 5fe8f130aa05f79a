package check

import "github.com/ngarp/ngarp/internal/part"

// Check is one kind of thing that can be wrong.
type Check struct {
	Name string
	// Severity is the status that a finding causes. OK marks one that is only of interest.
	Severity Status
	// Needs is the parts of a reading that must be whole for the check to be right.
	Needs part.Set
	// find returns the findings, with their Check left unset.
	find func(*evidence) []Finding
}

// Checks is every check, in the order in which findings of one severity are
// shown. To add a check, add a row here and write its function.
var Checks = []Check{
	{Name: trunkDown, Severity: Critical, Needs: part.Circuits, find: downTrunks},
	{Name: "duplicate-ip", Severity: Critical, Needs: part.Neighbors | part.Interfaces | part.Links, find: duplicateIPs},
	{Name: "silent-tag", Severity: Critical, Needs: part.Neighbors | part.Circuits, find: silentTags},
	{Name: "duplicate-mac", Severity: Warning, Needs: part.Neighbors, find: duplicateMACs},
	{Name: "many-macs", Severity: Warning, Needs: part.Neighbors, find: circuitsWithManyMACs},
	{Name: "unhooked-node", Severity: Warning, Needs: part.Graph, find: unhookedNodes},
	{Name: "unfiltered-hook", Severity: Warning, Needs: part.Graph, find: unfilteredHooks},
	{Name: "silent-circuit", Severity: OK, Needs: part.Neighbors | part.Circuits, find: silentCircuits},
	{Name: "absent-interface", Severity: OK, Needs: part.Graph | part.Interfaces, find: absentInterfaces},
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
