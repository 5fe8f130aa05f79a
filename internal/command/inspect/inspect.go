// Package inspect decodes dumps message by message, for a person who needs to
// see what the kernel wrote, or where a file went wrong.
package inspect

import (
	"errors"
	"fmt"
	"io"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/netgraph/ngrecord"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/parse"
)

// Options say how much to show.
type Options struct {
	render.Options
	Hex, Summary bool
}

// message is one message of any encoding.
type message struct {
	file       *capture.File
	offset     int
	bytes      []byte
	name, kind string
	fields     []parse.Field
}

// Write shows a recording. It shows all that is whole before it returns the faults.
func Write(w io.Writer, r *capture.Recording, o Options) error {
	if len(r.Files()) == 0 {
		return r.Lacks("a dump")
	}
	var err error
	switch {
	case o.Summary:
		err = writeSummary(w, r, o)
	case o.Format == render.Table:
		err = writeText(w, r, o.Hex)
	default:
		err = writeRows(w, r, o)
	}
	faults := r.Faults()
	for _, f := range r.Files() {
		faults = append(faults, r.Verify(f))
	}
	return errors.Join(append(faults, err)...)
}

// each visits the messages of a file up to its first fault.
func each(f *capture.File, abi parse.ABI, withFields bool, visit func(*message)) error {
	data, _ := f.Bytes() // Write reports the fault.
	m := message{file: f}
	emit := func(offset int, bytes []byte, name fmt.Stringer, kind string, fields func([]parse.Field) []parse.Field) {
		m.offset, m.bytes, m.name, m.kind = offset, bytes, name.String(), kind
		if withFields {
			m.fields = fields(m.fields[:0])
		}
		visit(&m)
	}
	switch f.Kind.Encoding() {
	case capture.RoutingEncoding:
		s := parse.NewScanner(data, abi)
		for s.Next() {
			emit(s.Offset(), s.Bytes(), s.Type(), s.Kind().String(), s.AppendFields)
		}
		return s.Err()
	case capture.NetlinkEncoding:
		s := parse.NewNetlinkScanner(data)
		for s.Next() {
			emit(s.Offset(), s.Bytes(), s.Type(), s.Kind().String(), s.AppendFields)
		}
		return s.Err()
	case capture.NetgraphEncoding:
		for record, err := range ngrecord.Records(data) {
			if err != nil {
				return err
			}
			emit(record.Offset, record.Bytes, record.Question, "netgraph", record.AppendFields)
		}
	case capture.TextEncoding:
	}
	return nil
}

// abiOf returns the ABI that a file is read with. It is empty if the file has none, or does not tell.
func abiOf(f *capture.File, forced parse.ABI) string {
	data, _ := f.Bytes()
	switch {
	case f.Kind.Encoding() != capture.RoutingEncoding:
	case forced != parse.Auto:
		return forced.String()
	case parse.Detect(data) != parse.Auto:
		return parse.Detect(data).String()
	}
	return ""
}
