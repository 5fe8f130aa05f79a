package inspect

import (
	"encoding/hex"
	"io"
	"strings"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/parse"
)

func writeRows(w io.Writer, r *capture.Recording, o Options) error {
	stream, err := messageSheet(o.Hex).Stream(w, o.Options)
	if err != nil {
		return err
	}
	for _, f := range r.Files() {
		_ = each(f, r.ABI, true, stream.Row) // Write reports the fault.
	}
	return stream.Close()
}

func messageSheet(withHex bool) *render.Sheet[message] {
	keys := strings.Fields("file offset length type kind flags fields")
	if withHex {
		keys = append(keys, "hex")
	}
	return &render.Sheet[message]{JSON: keys, CSV: keys, Columns: []render.Column[message]{
		{Key: "file", Write: func(c *render.Cell, m *message) { render.Text(c, m.file.Name) }},
		{Key: "offset", Write: func(c *render.Cell, m *message) { c.Int(int64(m.offset)) }},
		{Key: "length", Write: func(c *render.Cell, m *message) { c.Int(int64(len(m.bytes))) }},
		{Key: "type", Write: func(c *render.Cell, m *message) { c.Word(m.name) }},
		{Key: "kind", Write: func(c *render.Cell, m *message) { c.Word(m.kind) }},
		{Key: "flags", Write: func(c *render.Cell, m *message) { c.Texts(m.flags()) }},
		{Key: "fields", Write: writeFields},
		{Key: "hex", Write: func(c *render.Cell, m *message) { c.Word(hex.EncodeToString(m.bytes)) }},
	}}
}

func (m *message) flags() []string {
	for _, field := range m.fields {
		if field.Flags != nil {
			return field.Flags
		}
	}
	return nil
}

var fieldColumns = []render.Column[parse.Field]{
	{Key: "name", Write: func(c *render.Cell, f *parse.Field) { c.Word(f.Name) }},
	{Key: "offset", Write: func(c *render.Cell, f *parse.Field) { c.Int(int64(f.Offset)) }},
	{Key: "length", Write: func(c *render.Cell, f *parse.Field) { c.Int(int64(f.Length)) }},
	{Key: "value", Write: func(c *render.Cell, f *parse.Field) { render.Text(c, f.Value) }},
}

func writeFields(c *render.Cell, m *message) {
	if c.InJSON() {
		c.List(len(m.fields), func(i int) { render.Object(c, fieldColumns, &m.fields[i]) })
		return
	}
	pairs := make([]string, len(m.fields))
	for i, field := range m.fields {
		pairs[i] = field.Name + "=" + field.Value
	}
	c.Texts(pairs)
}
