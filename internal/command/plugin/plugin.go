// Package plugin is the WASI plugin without its exports, so that it can be
// tested and fuzzed natively. It takes bytes and returns JSON.
package plugin

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/render"
)

// ABI is the version of the plugin's interface.
const ABI = 1

// Plugin holds numbered slots, each with the files of one router.
type Plugin struct {
	slots map[int32]*capture.Recording
	// logs has the logs of watch in each slot, as they were given.
	logs  map[int32][][]byte
	reply []byte
}

// Load adds a file to a slot, and keeps data. A file that is refused leaves the
// slot as it was. The reply is valid until the next call.
func (p *Plugin) Load(slot int32, data []byte) []byte {
	if log, _ := ask.OpenLog(bytes.NewReader(data)); log != nil && len(data) > 0 {
		if p.logs == nil {
			p.logs = map[int32][][]byte{}
		}
		p.logs[slot] = append(p.logs[slot], data)
		return p.answer(&ask.Report{}, nil)
	}
	r := new(capture.Recording)
	if old := p.slots[slot]; old != nil {
		*r = *old
	}
	known, faulty := r.Files(), len(r.Faults())
	if err := r.AddBytes(fmt.Sprintf("slot %d file %d", slot, r.Inputs()+1), data); err != nil {
		return p.Fail(query.StatusError, err)
	}
	if p.slots == nil {
		p.slots = map[int32]*capture.Recording{}
	}
	// A damaged file is kept, as the command would show its whole rows.
	p.slots[slot] = r
	faults := r.Faults()[faulty:]
	for _, f := range r.Files() {
		if !slices.Contains(known, f) {
			faults = append(faults, r.Verify(f))
		}
	}
	if err := errors.Join(faults...); err != nil {
		return p.Fail(query.StatusError, err)
	}
	return p.answer(&ask.Report{}, nil)
}

// Drop forgets a slot.
func (p *Plugin) Drop(slot int32) {
	delete(p.slots, slot)
	delete(p.logs, slot)
}

// Query runs a JSON request. The reply is valid until the next call.
func (p *Plugin) Query(text []byte) []byte {
	req, err := parseRequest(text)
	if err != nil {
		return p.Fail(req.failureStatus(), err)
	}
	report, err := p.run(&req)
	if err != nil {
		return p.Fail(req.failureStatus(), err)
	}
	return p.answer(report, req.Columns)
}

// Fail returns the reply for an error.
func (p *Plugin) Fail(status int, err error) []byte {
	return p.answer(&ask.Report{Outcome: query.Outcome{Status: status, Faults: []error{err}}}, nil)
}

func (p *Plugin) answer(report *ask.Report, columns []string) []byte {
	out := bytes.NewBuffer(append(strconv.AppendInt(append(p.reply[:0], `{"status":`...), int64(report.Status), 10), `,"rows":`...))
	if report.Rows == nil {
		out.WriteString("[]")
	} else if err := report.Rows.Print(out, render.Options{Format: render.JSON, Columns: columns}); err != nil {
		return p.Fail(query.StatusError, err)
	}
	b := append(out.Bytes(), `,"warnings":[`...)
	for i, warning := range report.Warnings {
		if i > 0 {
			b = append(b, ',')
		}
		b = render.AppendJSONMessage(b, warning)
	}
	b = append(b, `],"error":`...)
	if len(report.Faults) == 0 {
		b = append(b, "null"...)
	} else {
		b = render.AppendJSONMessage(b, errors.Join(report.Faults...).Error())
	}
	b = append(b, '}')
	p.reply = b
	return p.reply
}
