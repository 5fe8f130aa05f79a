package inspect

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/parse"
)

const bytesPerLine = 16

func writeText(w io.Writer, r *capture.Recording, withHex bool) error {
	out := render.NewBuffer(w, render.Table)
	for _, f := range r.Files() {
		data, _ := f.Bytes()
		title := fmt.Sprintf("# %s: %v, %d bytes", f.Name, f.Kind, len(data))
		if abi := abiOf(f, r.ABI); abi != "" {
			title += ", " + abi
		}
		out.Keep(append(render.AppendPrintable(out.Bytes(), title), '\n'))
		err := each(f, r.ABI, true, func(m *message) {
			b := appendHeading(out.Bytes(), m)
			if withHex {
				b = appendHexFields(b, m)
			} else {
				b = appendFields(b, m)
			}
			out.Keep(b)
		})
		if fault, ok := errors.AsType[*parse.Error](err); ok {
			const shown = 4 * bytesPerLine
			b := fmt.Appendf(out.Bytes(), "%-8d DAMAGED: %v\n", fault.Offset, fault.Err)
			out.Keep(appendHex(b, fault.Offset, data[fault.Offset:min(len(data), fault.Offset+shown)], ""))
		}
	}
	return out.Flush()
}

// appendPadded is used for every message, where fmt would slow the command by a quarter.
func appendPadded(b []byte, n, width int) []byte {
	start := len(b)
	b = strconv.AppendInt(b, int64(n), 10)
	return render.AppendSpaces(b, max(1, width-(len(b)-start)))
}

func appendHeading(b []byte, m *message) []byte {
	return append(appendPadded(appendPadded(b, m.offset, 9), len(m.bytes), 6), m.name...)
}

func appendFields(b []byte, m *message) []byte {
	separator := " "
	for _, field := range m.fields {
		b = append(b, separator...)
		b = render.AppendPrintable(append(append(b, field.Name...), '='), field.Value)
		// A long list of hooks or nodes gets a line for each.
		if m.kind == "netgraph" && len(m.fields) > 2 {
			separator = "\n                 "
		}
	}
	return append(b, '\n')
}

// appendHexFields shows every byte, with each field beside its own.
func appendHexFields(b []byte, m *message) []byte {
	b = append(b, '\n')
	done := 0
	for _, field := range m.fields {
		b = appendHex(b, m.offset+done, m.bytes[done:field.Offset], "")
		done = field.Offset + field.Length
		b = appendHex(b, m.offset+field.Offset, m.bytes[field.Offset:done], field.Name+"="+field.Value)
	}
	return appendHex(b, m.offset+done, m.bytes[done:], "")
}

func appendHex(b []byte, offset int, bytes []byte, label string) []byte {
	for line := range slices.Chunk(bytes, bytesPerLine) {
		b = fmt.Appendf(appendPadded(append(b, "  "...), offset, 9), "% x", line)
		if label != "" {
			b = render.AppendPrintable(render.AppendSpaces(b, 3*(bytesPerLine-len(line))+2), label)
		}
		b, offset, label = append(b, '\n'), offset+len(line), ""
	}
	return b
}
