package view

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/top"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/router"
)

// TopScreen is what the top command shows on a terminal.
type TopScreen struct {
	Subscribers []router.Metered
	By          top.Grouping
	// Sort and Columns must be keys of the grouping's sheet. Either may be empty.
	Sort, Columns []string
	// Help names the keys of the keyboard.
	Help     string
	Warnings []string
}

// Lines returns the lines for a window. None is wider than it, and only the rows that it has room for are formatted.
func (s *TopScreen) Lines(width, height int) ([]string, error) {
	const mostWarnings = 3
	order := TopOrder(s.Sort)
	lines := []string{fmt.Sprintf("%s; by %v, sort %s", s.totals(), s.By, order[0]), s.Help}
	for _, warning := range s.Warnings[:min(len(s.Warnings), mostWarnings)] {
		lines = append(lines, "! "+render.Message(warning))
	}
	sheet := Top(s.By)
	visible, err := render.First(sheet, s.By.Rows(s.Subscribers), order, height-len(lines)-1)
	if err != nil {
		return nil, err
	}
	table, err := s.table(sheet, visible, width)
	lines = append(lines, table...)
	for i := range lines {
		lines[i] = render.Clip(lines[i], width)
	}
	return lines[:min(len(lines), height)], err
}

func (s *TopScreen) totals() string {
	in, out, unmeasured := top.Total(s.Subscribers)
	text := query.Plural(len(s.Subscribers), "subscriber", "subscribers")
	if unmeasured > 0 {
		text += fmt.Sprintf(" (%d with no rate yet)", unmeasured)
	}
	if unmeasured == len(s.Subscribers) {
		return text
	}
	return fmt.Sprintf("%s, in %s, out %s", text, appendShortRate(nil, in), appendShortRate(nil, out))
}

// leastUseful has the columns that give way in a narrow window, in that order.
var leastUseful = []string{"drops_in drops_out", "limit_in limit_out", "unmeasured", "circuit", "load_in load_out", "loss_in loss_out", "subscribers"}

// table leaves out usual columns until the heading fits. The description comes last, so a long one is merely cut.
func (s *TopScreen) table(sheet *render.Sheet[top.Row], rows []top.Row, width int) ([]string, error) {
	for spare := leastUseful; ; spare = spare[1:] {
		var text strings.Builder
		if err := sheet.Write(&text, render.Options{Columns: s.Columns}, rows); err != nil {
			return nil, err
		}
		lines := strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
		if len(lines[0]) <= width || len(spare) == 0 || len(s.Columns) > 0 {
			return lines, nil
		}
		sheet.Table = slices.DeleteFunc(sheet.Table, func(key string) bool { return slices.Contains(strings.Fields(spare[0]), key) })
	}
}
