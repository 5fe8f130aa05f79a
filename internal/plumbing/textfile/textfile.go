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
	// CR CR LF is what a DOS line end becomes when it is converted once more.
	for _, lineEnd := range [...]string{"\r\r\n", "\r\n", "\r"} {
		if bytes.Contains(text, []byte(lineEnd)) {
			text = bytes.ReplaceAll(text, []byte(lineEnd), []byte("\n"))
		}
	}
	return bytes.TrimSuffix(text, []byte(dosEndOfFile))
}
