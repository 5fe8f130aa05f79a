package inspect

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/render"
)

// summary is one file in numbers.
type summary struct {
	file            *capture.File
	abi, note       string
	bytes, messages int
	counts          map[string]int
}

func writeSummary(w io.Writer, r *capture.Recording, o Options) error {
	var rows []summary
	for _, f := range r.Files() {
		data, unread := f.Bytes()
		s := summary{file: f, abi: abiOf(f, r.ABI), bytes: len(data), counts: map[string]int{}}
		err := each(f, r.ABI, false, func(m *message) { s.messages++; s.counts[m.name]++ })
		err = cmp.Or(err, unread)
		if err == nil && f.Kind.Encoding() == capture.NetlinkEncoding {
			err = r.Verify(f) // Every message can be whole in a dump that has no end.
		}
		if err != nil {
			s.note = "damaged: " + err.Error()
		} else if f.Kind == capture.Metadata {
			s.note = describe(r.Meta())
		}
		rows = append(rows, s)
	}
	keys := strings.Fields("file kind abi bytes messages counts note")
	sheet := render.Sheet[summary]{JSON: keys, CSV: keys, Table: keys, Columns: []render.Column[summary]{
		{Key: "file", Write: func(c *render.Cell, s *summary) { render.Text(c, s.file.Name) }},
		{Key: "kind", Write: func(c *render.Cell, s *summary) { c.Word(s.file.Kind.String()) }},
		{Key: "abi", Write: func(c *render.Cell, s *summary) { render.Text(c, s.abi) }},
		{Key: "bytes", Write: func(c *render.Cell, s *summary) { c.Int(int64(s.bytes)) }},
		{Key: "messages", Write: func(c *render.Cell, s *summary) {
			if s.file.Kind.Encoding() != capture.TextEncoding {
				c.Int(int64(s.messages))
			}
		}},
		{Key: "counts", Write: writeCounts},
		{Key: "note", Write: func(c *render.Cell, s *summary) { render.Text(c, s.note) }},
	}}
	return sheet.Write(w, o.Options, rows)
}

func writeCounts(c *render.Cell, s *summary) {
	var keys []render.Column[summary]
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(s.counts)) {
		keys = append(keys, render.Column[summary]{Key: name, Write: func(c *render.Cell, s *summary) { c.Int(int64(s.counts[name])) }})
		pairs = append(pairs, fmt.Sprintf("%s=%d", name, s.counts[name]))
	}
	if c.InJSON() {
		render.Object(c, keys, s)
	} else {
		c.Texts(pairs)
	}
}

func describe(meta capture.Meta) string {
	parts := []string{meta.Hostname, meta.Release, meta.Arch}
	if meta.Unix != 0 {
		parts = append(parts, time.Unix(meta.Unix, 0).UTC().Format(time.RFC3339))
	}
	if meta.FormatVersion != 0 {
		parts = append(parts, fmt.Sprint("format ", meta.FormatVersion))
	}
	for _, name := range slices.Sorted(maps.Keys(meta.Missing)) {
		parts = append(parts, fmt.Sprintf("%s is missing (%s)", name, meta.Missing[name]))
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}
