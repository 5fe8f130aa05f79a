package plugin

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/query/history"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/router"
)

// history answers from the logs and the capture in each slot that is named.
func (p *Plugin) history(r *request) (*ask.Report, error) {
	if len(r.Args) != 1 {
		return nil, errors.New(`the request: history needs one key in "args"`)
	}
	h, err := ask.NewHistory(history.Request{Key: r.Args[0], At: r.At, Since: r.From, Until: r.Until}, ask.Output{Options: render.Options{Columns: r.Columns}})
	if err != nil {
		return nil, err
	}
	if len(r.Slot) == 0 {
		r.Slot = slots{0}
	}
	for _, slot := range r.Slot {
		if recording := p.slots[slot]; recording != nil {
			err = h.AddCapture(context.Background(), router.FromSource(recording))
		} else if len(p.logs[slot]) == 0 {
			err = fmt.Errorf("slot %d is empty", slot)
		}
		for i, data := range p.logs[slot] {
			log, _ := ask.OpenLog(bytes.NewReader(data))
			err = errors.Join(err, h.AddLog(fmt.Sprintf("slot %d log %d", slot, i+1), log))
		}
		if err != nil {
			return nil, err
		}
	}
	return h.Report(), nil
}
