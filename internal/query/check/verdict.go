package check

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/part"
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
	for _, finding := range result.Findings {
		outcome.Status = max(outcome.Status, int(finding.Severity))
	}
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
	for _, key := range result.unusedKeys {
		outcome.Warn("nobody is ignored for %q, as it finds no subscriber", key)
	}
	if optional&part.NDP != 0 {
		outcome.Warn("IPv6 was not checked: %v", firstReason(snap, part.NDP))
	}
	outcome.WarnUnnamed(snap, snap.Entries)
	return result, outcome, nil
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
