package show

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/router"
)

// StatusWord returns a status as --status takes it.
func StatusWord(s router.Status) string { return cmp.Or(s.String(), "unknown") }

// Filter keeps the rows with some statuses, and remembers enough of all that it saw to say what an empty result means.
type Filter struct {
	// wanted is empty if every status is.
	wanted                []router.Status
	kept, unknown, probed int
	// doubt is about the first router that lacks a part by which a wanted status would show.
	doubt error
}

// NewFilter reads lists of statuses with commas.
func NewFilter(lists []string) (*Filter, error) {
	var words []string
	for status := range router.StatusCount {
		words = append(words, StatusWord(status))
	}
	f := new(Filter)
	for _, list := range lists {
		for word := range strings.SplitSeq(list, ",") {
			at := slices.Index(words, strings.ToLower(strings.TrimSpace(word)))
			if at < 0 {
				return nil, fmt.Errorf("%q is no status; use %s or %s", word, strings.Join(words[1:], ", "), words[0])
			}
			f.wanted = append(f.wanted, router.Status(at))
		}
	}
	return f, nil
}

func (f *Filter) wantsAny(statuses ...router.Status) bool {
	return slices.ContainsFunc(f.wanted, func(s router.Status) bool { return slices.Contains(statuses, s) })
}

// Keep diagnoses each row, and drops those with other statuses. Probe the rows first.
func (f *Filter) Keep(rows []Row, from ...*router.Snapshot) []Row {
	for i := range rows {
		rows[i].Diagnosis = rows[i].Diagnose()
	}
	if len(f.wanted) == 0 {
		return rows
	}
	parts := part.Interfaces | part.Graph
	if f.wantsAny(router.NoRoute, router.WrongAddress) {
		parts |= part.Routes
	}
	for _, snap := range from {
		if gaps := snap.Gaps.Without(part.TooLarge); !gaps.Whole(parts) {
			f.doubt = cmp.Or(f.doubt, gaps.Reason(parts))
		}
	}
	for i := range rows {
		if len(rows[i].Interface.Probes()) > 0 {
			f.probed++
		}
		if rows[i].Diagnosis.Status == router.UnknownStatus && !rows[i].Infrastructure {
			f.unknown++
		}
	}
	rows = slices.DeleteFunc(rows, func(row Row) bool { return !slices.Contains(f.wanted, row.Diagnosis.Status) })
	f.kept += len(rows)
	return rows
}

// Outcome says whether anybody was kept, and who else may have one of the statuses.
func (f *Filter) Outcome() (outcome query.Outcome) {
	if len(f.wanted) == 0 {
		return outcome
	}
	doubt := f.doubt
	if f.unknown > 0 && f.wantsAny(router.NeverHeard, router.Active, router.NoEntry) && !f.wantsAny(router.UnknownStatus) {
		doubt = fmt.Errorf("the status of %s is unknown", query.Plural(f.unknown, "subscriber", "subscribers"))
	}
	if f.probed == 0 && f.wantsAny(router.NoAnswer, router.WrongMAC) {
		doubt = errors.New("nobody was probed, and only a probe shows no-answer or wrong-mac; on a live router, give --probe")
	}
	switch {
	case f.kept == 0 && doubt != nil:
		outcome.Fail(fmt.Errorf("whether anybody has that status is not known: %w", doubt))
	case f.kept == 0:
		outcome.Negative()
		outcome.Warn("no subscriber has that status")
	case doubt != nil:
		outcome.Warn("more subscribers may have that status: %v", doubt)
	}
	return outcome
}
