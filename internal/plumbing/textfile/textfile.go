// Package textfile undoes what editors and shells do to text when they save it.
package textfile

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
)

// Normalize returns text as UTF-8 with line feeds and no byte-order mark. It
// reads UTF-16 too, which is what a redirection in Windows PowerShell writes.
func Normalize(text []byte) []byte {
	if order := utf16Order(text); order != nil {
		units := make([]uint16, len(text)/2)
		for i := range units {
			units[i] = order.Uint16(text[2*i:])
		}
		text = []byte(string(utf16.Decode(units)))
	}
	// Joining two files leaves a mark in the middle.
	text = bytes.ReplaceAll(text, []byte("\ufeff"), nil)
	text = bytes.ReplaceAll(text, []byte("\r\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	return bytes.TrimSuffix(text, []byte("\x1a")) // DOS's end-of-file mark
}

func utf16Order(text []byte) binary.ByteOrder {
	switch {
	case bytes.HasPrefix(text, []byte{0xff, 0xfe}):
		return binary.LittleEndian
	case bytes.HasPrefix(text, []byte{0xfe, 0xff}):
		return binary.BigEndian
	}
	return nil
}
