package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/plumbing/oui"
	"github.com/ngarp/ngarp/internal/query/show"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// Everybody returns diagnosed rows of the show command with the keys of [Cards], and a table for their text.
func Everybody(rows []show.Row, makers oui.Makers, nameRouters, withRates bool) render.Rows[show.Row] {
	sheet := Cards(nil, makers, nameRouters).Sheet
	// The addresses come last, since one subscriber with many would make every line as long.
	sheet.Table = strings.Fields("status description circuit tunnel interface limit_in limit_out drops_in drops_out addresses")
	if withRates {
		sheet.Table = slices.Insert(sheet.Table, slices.Index(sheet.Table, "limit_in"), "rate_in", "rate_out")
	}
	if nameRouters {
		sheet.Table = slices.Insert(sheet.Table, 0, "router")
	}
	for i := range sheet.Columns {
		switch column := &sheet.Columns[i]; column.Key {
		case "status":
			column.Write = writeStatus
			column.Compare = func(a, b *show.Row) int { return cmp.Compare(a.Diagnosis.Status.String(), b.Diagnosis.Status.String()) }
		case "cause":
			column.Write = func(c *render.Cell, r *show.Row) { render.Text(c, r.Diagnosis.Cause) }
			column.Compare = func(a, b *show.Row) int { return join.CompareNames(a.Diagnosis.Cause, b.Diagnosis.Cause) }
		case "limit_in", "limit_out":
			column.Notable = func(r *show.Row) bool { return r.Service().Limits.In != 0 || r.Service().Limits.Out != 0 }
		case "drops_in", "drops_out":
			column.Notable = func(r *show.Row) bool { return len(r.Service().Shapers) > 0 }
		}
	}
	return render.Rows[show.Row]{Sheet: sheet, Items: rows}
}

func writeStatus(c *render.Cell, r *show.Row) {
	if status := r.Diagnosis.Status; status != router.UnknownStatus || c.InTable() {
		c.Word(show.StatusWord(status))
		c.Color = colorOfStatus(status)
	}
}

func colorOfStatus(status router.Status) render.Color {
	switch status {
	case router.Active, router.Standby:
		return render.Green
	case router.NoEntry, router.UnknownStatus:
		return render.Yellow
	}
	return render.Red
}

// Summary returns the columns of show --summary. Each status is one, and a table has those that somebody has.
func Summary(nameRouters bool) *render.Sheet[show.Count] {
	byPlace := func(a, b *show.Count) int { return a.ComparePlace(b.Group) }
	sheet := &render.Sheet[show.Count]{Columns: []render.Column[show.Count]{
		{Key: "where", Write: func(c *render.Cell, n *show.Count) { render.Text(c, placeOfGroup(n.Group)) }, Compare: byPlace},
		{Key: "trunk", Write: func(c *render.Cell, n *show.Count) { render.Text(c, n.Trunk) }, Compare: byPlace},
		figureColumn("tag", func(n *show.Count) (uint64, bool) { return uint64(n.Tag), n.Tagged }, nil),
		{Key: "transport", Write: func(c *render.Cell, n *show.Count) { render.Text(c, n.Transport.String()) }},
		figureColumn("subscribers", func(n *show.Count) (uint64, bool) { return n.Subscribers, true }, nil),
	}}
	counts := []string{"subscribers"}
	// The statuses of a line that works come first, and the unknown one last.
	statuses := []router.Status{router.Active, router.NoEntry}
	for status := router.Active - 1; status != router.UnknownStatus; status-- {
		statuses = append(statuses, status)
	}
	for _, status := range append(statuses, router.UnknownStatus) {
		column := figureColumn(show.StatusWord(status), func(n *show.Count) (uint64, bool) { return n.ByStatus[status], true }, nil)
		column.Notable = func(n *show.Count) bool { return n.ByStatus[status] > 0 }
		sheet.Columns, counts = append(sheet.Columns, column), append(counts, column.Key)
	}
	sheet.Table = slices.Concat([]string{"where"}, counts)
	sheet.JSON = slices.Concat(strings.Fields("trunk tag transport"), counts)
	addRouter(sheet, nameRouters, func(n *show.Count) string { return n.Router })
	sheet.CSV = sheet.JSON
	return sheet
}

func placeOfGroup(g show.Group) string {
	switch {
	case g.Trunk != "":
		return g.String()
	case g.Transport > ngbridge.PPPoE:
		return g.Transport.String()
	case g.Transport == ngbridge.PPPoE:
		return "pppoe, no circuit"
	case g.Transport == ngbridge.Ethernet:
		return "no circuit"
	}
	return "circuit unknown"
}
