package render

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	eastasian "golang.org/x/text/width"
)

// A text is a string or a byte slice. Names come from the kernel as slices, and
// converting each one would cost an allocation for every row.
type text interface{ ~string | ~[]byte }

const (
	hexDigits = "0123456789abcdef"
	// lastUnicodeEscape is the highest character that one \uXXXX of JSON can name.
	lastUnicodeEscape = 0xffff
)

// An origin says whether a text may already hold escapes, which decides what
// happens to its backslashes.
type origin bool

const (
	raw     origin = false // The text is a name, byte for byte.
	escaped origin = true  // The text was made by something that escapes, such as %q.
)

// plainUntil returns the length of the start of s that no format needs to
// escape. For most names that is all of s, which can then be copied in one go.
func plainUntil[S text](s S) int {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == '"' || c == '\\' {
			return i
		}
	}
	return len(s)
}

// readsAsEscape reports whether s starts with the four characters \xNN. Such a
// backslash in a name is itself written as \x5c, or else the name would look
// like one that holds the byte NN. No other backslash can be misread, so names
// such as DOMAIN\user stay as they are.
func readsAsEscape(s string) bool {
	isHex := func(c byte) bool { return strings.IndexByte(hexDigits+"ABCDEF", c) >= 0 }
	return len(s) >= len(`\xNN`) && s[0] == '\\' && s[1] == 'x' && isHex(s[2]) && isHex(s[3])
}

// isStrayByte reports whether a result of UTF-8 decoding stands for a byte that
// is not UTF-8, as opposed to a real replacement character.
func isStrayByte(r rune, size int) bool { return r == utf8.RuneError && size == 1 }

func appendByteEscape(b []byte, c byte) []byte {
	return append(b, '\\', 'x', hexDigits[c>>4], hexDigits[c&0xf])
}

// AppendPrintable appends a name with each byte that is not printable text as
// \xNN, so that no name can steer a terminal. Different names give different
// text: replacing each \xNN by its byte gives the name back. For that reason the
// result must not be escaped again; see [Message].
func AppendPrintable[S text](b []byte, s S) []byte { return appendPrintable(b, s, raw) }

// Printable returns what [AppendPrintable] would append.
func Printable(s string) string { return string(AppendPrintable(nil, s)) }

// Message is [Printable] for text in which names may already be
// escaped, such as an error that was made with %q. It makes the text just as safe
// for a terminal, but leaves every backslash alone so that nothing is escaped twice.
func Message(s string) string { return string(appendPrintable(nil, s, escaped)) }

func appendPrintable[S text](b []byte, s S, from origin) []byte {
	plain := plainUntil(s)
	b = append(b, s[:plain]...)
	for rest := string(s[plain:]); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		if !strconv.IsGraphic(r) || isStrayByte(r, size) || from == raw && readsAsEscape(rest) {
			for i := range size {
				b = appendByteEscape(b, rest[i])
			}
		} else {
			b = append(b, rest[:size]...)
		}
		rest = rest[size:]
	}
	return b
}

// AppendJSON appends a name as a JSON string. JSON has no way to hold a byte that
// is not UTF-8, so the string gets the four characters \xNN in its place. As with
// [AppendPrintable], replacing each \xNN in the decoded string gives the name back.
func AppendJSON[S text](b []byte, s S) []byte { return appendJSON(b, s, raw) }

// AppendJSONMessage is [AppendJSON] for the kind of text that [Message] takes.
func AppendJSONMessage(b []byte, s string) []byte { return appendJSON(b, s, escaped) }

func appendJSON[S text](b []byte, s S, from origin) []byte {
	plain := plainUntil(s)
	b = append(append(b, '"'), s[:plain]...)
	for rest := string(s[plain:]); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case isStrayByte(r, size), from == raw && readsAsEscape(rest):
			// The extra backslash is JSON's own escape for that of \xNN.
			b = appendByteEscape(append(b, '\\'), rest[0])
		case r == '"' || r == '\\':
			b = append(b, '\\', rest[0])
		case r <= lastUnicodeEscape && !strconv.IsGraphic(r):
			b = append(b, '\\', 'u', hexDigits[r>>12], hexDigits[r>>8&0xf], hexDigits[r>>4&0xf], hexDigits[r&0xf])
		default:
			b = append(b, rest[:size]...)
		}
		rest = rest[size:]
	}
	return append(b, '"')
}

// width returns how many terminal columns printable text takes. A combining mark
// takes none, because it is drawn on the character before it. East Asian
// characters and most emoji take two.
func width(b []byte) (columns int) {
	for _, r := range string(b) {
		switch kind := eastasian.LookupRune(r).Kind(); {
		case r >= utf8.RuneSelf && unicode.In(r, unicode.Mn, unicode.Me):
		case kind == eastasian.EastAsianWide, kind == eastasian.EastAsianFullwidth:
			columns += 2
		default:
			columns++
		}
	}
	return columns
}
