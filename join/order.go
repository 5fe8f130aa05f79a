package join

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/ngarp/ngarp/ngbridge"
)

// Sort orders the rows by interface name, as [CompareNames] does, and then by
// address. Rows without a name come last, by index.
func (t *Table) Sort() {
	if len(t.Rows) == 0 {
		return
	}
	// Only the interfaces are compared by name. The rows are then dealt into
	// their groups in place, which takes one move each.
	type group struct{ next, end int32 }
	highest := 0
	for i := range t.Rows {
		highest = max(highest, int(t.Rows[i].Index))
	}
	unnamed := highest + 1
	groupOf := func(row *Row) int {
		if row.Interface == nil {
			return unnamed
		}
		return int(row.Index)
	}
	groups := make([]group, unnamed+1)
	for i := range t.Rows {
		groups[groupOf(&t.Rows[i])].end++
	}

	order := make([]int, 0, min(len(groups), len(t.Rows)+1))
	for ifc := range t.Interfaces.All() {
		if int(ifc.Index) < unnamed && groups[ifc.Index].end > 0 {
			order = append(order, int(ifc.Index))
		}
	}
	// The stable sort merges, which is fast here because the kernel's order is mostly long sorted runs.
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(CompareNames(t.Interfaces.ByIndex(uint16(a)).Name, t.Interfaces.ByIndex(uint16(b)).Name), a-b)
	})
	order = append(order, unnamed)
	var placed int32
	for _, g := range order {
		groups[g] = group{next: placed, end: placed + groups[g].end}
		placed = groups[g].end
	}

	var start int32
	for _, g := range order {
		for here := &groups[g]; here.next < here.end; {
			home := &groups[groupOf(&t.Rows[here.next])]
			if home != here {
				t.Rows[here.next], t.Rows[home.next] = t.Rows[home.next], t.Rows[here.next]
			}
			home.next++
		}
		sortGroup(t.Rows[start:groups[g].end])
		start = groups[g].end
	}
}

// sortGroup orders the rows of one interface, or those that have none.
func sortGroup(rows []Row) {
	// Most interfaces have two rows: the router's own address and one subscriber's.
	if len(rows) != 2 {
		slices.SortFunc(rows, func(a, b Row) int { return compareInGroup(&a, &b) })
	} else if compareInGroup(&rows[0], &rows[1]) > 0 {
		rows[0], rows[1] = rows[1], rows[0]
	}
}

func compareInGroup(a, b *Row) int {
	if a.Index != b.Index {
		return cmp.Compare(a.Index, b.Index)
	}
	if c := a.IP.Compare(b.IP); c != 0 {
		return c
	}
	return cmp.Or(bytes.Compare(a.MAC, b.MAC), cmp.Compare(a.State, b.State), cmp.Compare(a.Expires, b.Expires))
}

// CompareNames orders names as people do: ngeth2 comes before ngeth10.
func CompareNames[S ~string | ~[]byte](a, b S) int {
	// Neighbors in a list mostly differ only in their last digit.
	if last := len(a) - 1; len(a) == len(b) && last >= 0 && isDigit(a[last]) && isDigit(b[last]) && string(a[:last]) == string(b[:last]) {
		return cmp.Compare(a[last], b[last])
	}
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		if !isDigit(a[i]) || !isDigit(b[j]) {
			if a[i] != b[j] {
				return cmp.Compare(a[i], b[j])
			}
			i, j = i+1, j+1
			continue
		}
		var x, y S
		x, i = number(a, i)
		y, j = number(b, j)
		if len(x) != len(y) {
			return cmp.Compare(len(x), len(y))
		}
		if c := compareBytes(x, y); c != 0 {
			return c
		}
	}
	if c := cmp.Compare(len(a)-i, len(b)-j); c != 0 {
		return c
	}
	return compareBytes(a, b) // The names differ at most in leading zeros, and still need an order.
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// number returns the digits from start on, without leading zeros, and their end.
func number[S ~string | ~[]byte](s S, start int) (digits S, end int) {
	for start < len(s) && s[start] == '0' {
		start++
	}
	for end = start; end < len(s) && isDigit(s[end]); {
		end++
	}
	return s[start:end], end
}

func compareBytes[S ~string | ~[]byte](a, b S) int {
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return cmp.Compare(a[i], b[i])
		}
	}
	return cmp.Compare(len(a), len(b))
}

// CompareCircuits orders circuits by trunk and then by tags. Unknown ones come first.
func CompareCircuits(a, b ngbridge.Circuit) int {
	if a.Trunk != b.Trunk {
		return CompareNames(a.Trunk, b.Trunk)
	}
	return slices.Compare(a.Tags, b.Tags)
}
