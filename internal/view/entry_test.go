package view_test

import (
	"net/netip"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/join"
	"github.com/ngarp/ngarp/parse"
)

// A column that knows its width is never measured, so a wrong one would push the next out of line.
func TestAColumnIsAsWideAsItSays(t *testing.T) {
	var rows []join.Row
	for _, left := range []join.Lifetime{-5, 0, 9, 10, 999, 1000, 86400, join.Permanent, join.UnknownLifetime} {
		for state := range join.StatePeer + 1 {
			rows = append(rows, join.Row{IP: netip.AddrFrom4([4]byte{10, 9, byte(left), 100}), MAC: make(parse.MAC, state), State: state, Expires: left})
		}
	}
	sheet := view.List(nil)
	for _, column := range sheet.Columns {
		for i := range rows {
			if column.Width == nil || column.Width(&rows[i]) <= 0 {
				continue
			}
			var cell strings.Builder
			err := sheet.Write(&cell, render.Options{Columns: []string{column.Key}, NoHeader: true}, rows[i:i+1])
			if text := strings.TrimSpace(cell.String()); err != nil || len(text) != column.Width(&rows[i]) {
				t.Errorf("%s gives %q a width of %d: %v", column.Key, text, column.Width(&rows[i]), err)
			}
		}
	}
}
