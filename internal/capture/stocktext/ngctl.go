package stocktext

import (
	"bytes"
	"math"
	"slices"

	"github.com/ngarp/ngarp/internal/netgraph/ngctl"
)

// Package ngbridge reads the lines of ngctl. This file only picks them out, so that
// they are unwrapped and accounted for like all others.

type ngctlState struct {
	// inHooks says that a node's table of hooks has begun.
	inHooks bool
	// lines is the number of line ends in Text.Ngctl.
	lines int
}

func (r *reader) readNgctl(text []byte, joined bool) bool {
	inHooks := false
	rest, last := lastWord(text)
	switch _, isCount := number(last, 10, math.MaxInt32); {
	case startsWith(text, "There are ") && string(last) == "nodes:":
	case startsWith(text, "Name:") && isCount && cutLast(&rest, "hooks:") && bytes.Count(text, []byte("Name:")) == 1:
	case r.table != Ngctl:
		return false
	case startsWith(text, "Local hook") && string(last) == "hook" && cutLast(&rest, "Peer"),
		r.ngctl.inHooks && (len(bytes.Trim(text, "- \t")) == 0 || isHookRow(text, joined)):
		inHooks = true
	default:
		return false
	}
	if !r.Has(Ngctl) {
		r.refusal = ngctl.CheckSize(r.lines.text[r.lines.ahead[0].start:])
	}
	r.enter(Ngctl)
	r.ngctl.inHooks = inHooks
	for ; r.ngctl.lines < r.lines.ahead[0].number-1; r.ngctl.lines++ {
		r.Ngctl = append(r.Ngctl, '\n')
	}
	if cap(r.Ngctl)-len(r.Ngctl) <= len(text) {
		r.Ngctl = slices.Grow(r.Ngctl, len(r.Ngctl)+len(text)) // Doubling leaves less garbage than append's small steps.
	}
	r.Ngctl = append(r.Ngctl, text...)
	return true
}

// isHookRow reports whether a line has a node's ID after three columns and before the
// peer's hook. A hook's name can hold blanks, but not in lines that were joined,
// since any line would then look like the rest of a row.
func isHookRow(text []byte, joined bool) bool {
	const idLength, columnsBefore = 8, 3
	words, ids, idAt := 0, 0, 0
	for word := range bytes.FieldsSeq(text) {
		if _, isID := number(word, 16, math.MaxUint32); isID && len(word) == idLength && words >= columnsBefore && ids == 0 {
			ids, idAt = 1, words
		}
		words++
	}
	after := words - idAt - 1
	return ids == 1 && (after == 1 || after > 1 && !joined) && !startsWith(text, "Name:")
}
