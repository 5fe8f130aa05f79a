package render

import (
	"strconv"
	"unicode/utf8"
)

type text interface{ ~string | ~[]byte }

const hexDigits = "0123456789abcdef"

// plainUntil returns the length of the start of s that no format need escape.
func plainUntil[S text](s S) int {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return i
		}
	}
	return len(s)
}

func appendByteEscape(b []byte, c byte) []byte {
	return append(b, '\\', 'x', hexDigits[c>>4], hexDigits[c&15])
}

// AppendPrintable appends s with each byte that is not printable text as \xNN,
// so that no name can steer a terminal.
func AppendPrintable[S text](b []byte, s S) []byte {
	plain := plainUntil(s)
	b = append(b, s[:plain]...)
	for rest := string(s[plain:]); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if strconv.IsGraphic(r) && (r != utf8.RuneError || size > 1) {
			b = append(b, rest[:size]...)
		} else {
			for i := range size {
				b = appendByteEscape(b, rest[i])
			}
		}
		rest = rest[size:]
	}
	return b
}

// Printable is [AppendPrintable] for a message.
func Printable(s string) string { return string(AppendPrintable(nil, s)) }

// AppendJSON appends s as a JSON string. A byte that is not UTF-8 becomes the
// four characters \xNN, which keeps different names apart.
func AppendJSON[S text](b []byte, s S) []byte {
	plain := plainUntil(s)
	b = append(append(b, '"'), s[:plain]...)
	for rest := string(s[plain:]); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case r == '"' || r == '\\':
			b = append(b, '\\', rest[0])
		case r == utf8.RuneError && size == 1:
			b = appendByteEscape(append(b, '\\'), rest[0])
		case r <= 0xffff && !strconv.IsGraphic(r):
			b = append(b, '\\', 'u', hexDigits[r>>12], hexDigits[r>>8&15], hexDigits[r>>4&15], hexDigits[r&15])
		default:
			b = append(b, rest[:size]...)
		}
		rest = rest[size:]
	}
	return append(b, '"')
}

// width returns how many terminal columns printable text takes.
func width(b []byte) (columns int) {
	for _, r := range string(b) {
		switch {
		case r >= 0x300 && r <= 0x36f: // combining marks
		case r >= 0x1100 && r <= 0x115f, r >= 0x2e80 && r <= 0xa4cf, r >= 0xac00 && r <= 0xd7a3,
			r >= 0xf900 && r <= 0xfaff, r >= 0xff00 && r <= 0xff60, r >= 0x1f300 && r <= 0x1faff, r >= 0x20000:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}
