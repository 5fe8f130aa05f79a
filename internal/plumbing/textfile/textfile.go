// Package textfile decodes the text that users save: output of the stock tools,
// batch files and lists of vendors. It is not for the files that ngarp writes.
package textfile

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// dosEndOfFile is the Control-Z with which some DOS tools end the last line.
const dosEndOfFile = "\x1a"

// Normalize returns a copy of a text in UTF-8, with line feeds. A byte-order mark at
// the start decides the encoding. Without one the bytes stay as they are, because
// the name of an interface can hold any bytes.
func Normalize(saved []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), saved) // It cannot fail: bad UTF-16 becomes U+FFFD.
	return withLineFeeds(bytes.TrimSuffix(text, []byte(dosEndOfFile)))
}

// withLineFeeds turns CR, CR LF and CR CR LF into LF. The last is what a DOS line end
// becomes when it is converted twice. It works in place, as a text can have 512 MiB.
func withLineFeeds(text []byte) []byte {
	converted := text[:0]
	for {
		line, rest, found := bytes.Cut(text, []byte("\r"))
		converted = append(converted, line...)
		if !found {
			return converted
		}
		converted = append(converted, '\n')
		text, found = bytes.CutPrefix(rest, []byte("\r\n"))
		if !found {
			text = bytes.TrimPrefix(rest, []byte("\n"))
		}
	}
}
