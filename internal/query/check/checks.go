package check

// Check is one kind of thing that can be wrong.
type Check struct {
	Name string
	// Severity is the status that a finding causes. OK marks one that is only of interest.
	Severity Status
	// find returns the findings, with their Check left unset.
	find func(*evidence) []Finding
}

// Checks is every check, in the order in which findings of one severity are
// shown. To add a check, add a row here and write its function.
var Checks = []Check{
	{Name: "duplicate-ip", Severity: Critical, find: duplicateIPs},
	{Name: "silent-tag", Severity: Critical, find: silentTags},
	{Name: "duplicate-mac", Severity: Warning, find: duplicateMACs},
	{Name: "many-macs", Severity: Warning, find: crowdedCircuits},
	{Name: "unhooked-node", Severity: Warning, find: unhookedNodes},
	{Name: "unfiltered-hook", Severity: Warning, find: unfilteredHooks},
	{Name: "silent-circuit", Severity: OK, find: silentCircuits},
	{Name: "absent-interface", Severity: OK, find: absentInterfaces},
}

// Names returns the name of each check.
func Names() (names []string) {
	for _, c := range Checks {
		names = append(names, c.Name)
	}
	return names
}
