package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/plumbing/sorting"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/router"
)

// Run gives the verdict on a snapshot. The outcome's status is that of the worst
// finding. An error stands for [Unknown], which is the verdict whenever a check
// lacks a part: a lost table would look like lost subscribers, or like health.
//
// Only loose files may leave out circuits, since their user chose what to give.
// The verdict then says what it does not cover.
func Run(snap *router.Snapshot, o Options) (*Result, query.Outcome, error) {
	optional := optionalParts(snap)
	var needed part.Set
	for _, c := range Checks {
		if !slices.Contains(o.Skip, c.Name) {
			needed |= c.Needs
		}
	}
	outcome, err := query.Judge(snap, query.Demand{Undamaged: true, Whole: needed &^ optional, Purpose: "no verdict"})
	if err != nil {
		return nil, outcome, errors.Join(err, skipAdvice(snap, o))
	}
	result := find(snap, o, func(c *Check) bool { return c.Needs&part.Circuits != part.Circuits || query.KnowsCircuits(snap) })
	outcome.Status = int(result.Status())
	if len(result.NotRun) > 0 {
		const unchecked = "circuits were not checked"
		result.Unchecked = append(result.Unchecked, unchecked)
		outcome.Warn("%s, and interfaces stand in for them: %v", unchecked, firstReason(snap, part.Interfaces|part.Graph))
	} else if !snap.Gaps.Without(part.TooLarge).Whole(part.Routes) && !slices.Contains(o.Skip, router.NoRoute.String()) {
		outcome.Warn("routes were not checked: %v", firstReason(snap, part.Routes))
	}
	if result.unknownRoutes > 0 && !slices.Contains(o.Skip, router.NoRoute.String()) {
		result.Unchecked = append(result.Unchecked, fmt.Sprintf("routes of %s not checked; --routes", query.Plural(result.unknownRoutes, "host", "hosts")))
	}
	if optional&part.NDP != 0 {
		outcome.Warn("IPv6 was not checked: %v", firstReason(snap, part.NDP))
	}
	outcome.WarnUnnamed(snap, snap.Entries)
	return result, outcome, nil
}

// Verdict is the results of one router or several.
type Verdict struct {
	Results []*Result
	// Failed names the routers that could not be checked.
	Failed []string
}

// Several reports whether more than one router was given.
func (v *Verdict) Several() bool { return len(v.Results)+len(v.Failed) > 1 }

// Status is that of the worst finding. A router that could not be checked makes it [Unknown], unless that would hide a critical one.
func (v *Verdict) Status() (status Status) {
	for _, result := range v.Results {
		status = max(status, result.Status())
	}
	if len(v.Failed) > 0 && status != Critical {
		return Unknown
	}
	return status
}

// Findings returns those of all routers, the worst first.
func (v *Verdict) Findings() (findings []Finding) {
	for _, result := range v.Results {
		findings = append(findings, result.Findings...)
	}
	sorting.Stable(findings, worstFirst)
	return findings
}

// UnusedKeys returns the keys of [Options.Ignore] that find nobody on any router that was checked.
func (v *Verdict) UnusedKeys() []string {
	unused := slices.Clone(v.Results[0].unusedKeys)
	for _, result := range v.Results[1:] {
		unused = slices.DeleteFunc(unused, func(key string) bool { return !slices.Contains(result.unusedKeys, key) })
	}
	return unused
}

// optionalParts returns the parts that a verdict on loose files can do without.
func optionalParts(snap *router.Snapshot) (optional part.Set) {
	switch {
	case !snap.Loose:
		return 0
	case query.KnowsCircuits(snap):
		return part.Links
	case snap.Gaps.Has(part.NDP):
		return part.Circuits
	}
	return part.Circuits | part.NDP
}

func firstReason(snap *router.Snapshot, parts part.Set) string {
	first, _, _ := strings.Cut(snap.Gaps.Reason(parts).Error(), "\n")
	return first
}

// skipAdvice says how to get the verdict of the checks that could run, if any could.
func skipAdvice(snap *router.Snapshot, o Options) error {
	var unable []string
	able := false
	for _, c := range Checks {
		if whole := snap.Gaps.Whole(c.Needs); !whole {
			unable = append(unable, c.Name)
		} else if !slices.Contains(o.Skip, c.Name) {
			able = true
		}
	}
	if !able || len(snap.Gaps.Faults()) > 0 || query.FilteredTables(snap) != 0 {
		return nil
	}
	return fmt.Errorf("the other checks can run with --skip %s", strings.Join(unable, ","))
}
