// Package textfile undoes what editors and shells do to text when they save it.
// The readers of captures and of batch files call it first, so that each of them
// has to understand only UTF-8 with line feeds.
package textfile

import (
	"bytes"
	"slices"

	"golang.org/x/text/encoding/unicode"
)

const (
	// A text in UTF-16 starts with one of these byte-order marks.
	littleEndianMark = "\xff\xfe"
	bigEndianMark    = "\xfe\xff"

	// utf8Mark can stand anywhere, because joining two files leaves one in the middle.
	utf8Mark = "\ufeff"
	// dosEndOfFile is the Control-Z with which some DOS tools end a file.
	dosEndOfFile = "\x1a"
)

// Normalize returns text as UTF-8 with line feeds and no byte-order mark. It
// reads UTF-16 too, which is what a redirection in Windows PowerShell writes. In
// any other text, bytes that are not UTF-8 stay as they are, because the name of
// an interface can hold any bytes.
//
// Normalize never changes its argument. If the text is already clean, the result
// shares its memory.
func Normalize(text []byte) []byte {
	text = replace(fromUTF16(text), utf8Mark, "")
	// CR CR LF is what a DOS line end becomes when it is converted once more.
	for _, lineEnd := range [...]string{"\r\r\n", "\r\n", "\r"} {
		text = replace(text, lineEnd, "\n")
	}
	return slices.Clip(bytes.TrimSuffix(text, []byte(dosEndOfFile)))
}

// fromUTF16 decodes a text that starts with a mark of UTF-16, and returns any
// other as it is.
func fromUTF16(text []byte) []byte {
	if !bytes.HasPrefix(text, []byte(littleEndianMark)) && !bytes.HasPrefix(text, []byte(bigEndianMark)) {
		return text
	}
	// A text that was cut short can end in half a code unit, which is dropped.
	whole := text[:len(text)-len(text)%2]
	// The mark overrides the byte order named here. The decoder fails only where
	// there is no mark: it writes U+FFFD for whatever else it cannot read.
	decoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Bytes(whole)
	return decoded
}

// replace is [bytes.ReplaceAll], but makes no copy if there is nothing to replace.
func replace(text []byte, old, with string) []byte {
	if !bytes.Contains(text, []byte(old)) {
		return text
	}
	return bytes.ReplaceAll(text, []byte(old), []byte(with))
}
