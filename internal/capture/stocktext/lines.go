package stocktext

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

// line is one line of a text, without what a terminal, a mail program or a web page added.
type line struct {
	// text has no blank at either end.
	text []byte
	// raw is the line as it was saved, and start is its offset.
	raw           []byte
	start, number int
	// indent and width are in columns. The indent does not count marks of quotation.
	indent, width int
	cleaned       []byte
}

// mostPieces is the most lines that wrapping is taken to have made of one.
const mostPieces = 3

// lineReader steps through a text, and shows the next few lines.
type lineReader struct {
	text []byte
	// ahead starts with the current line. A line past the end is empty and starts at the end.
	ahead          [mostPieces]line
	offset, number int
}

// seek goes on from an offset, which is on the line with some number.
func (r *lineReader) seek(offset, number int) {
	r.offset, r.number = offset, number-1
	r.skip(mostPieces)
}

func (r *lineReader) done() bool { return r.ahead[0].start == len(r.text) }

func (r *lineReader) skip(count int) {
	for range count {
		buffer := r.ahead[0].cleaned
		copy(r.ahead[:], r.ahead[1:])
		raw, rest, _ := bytes.Cut(r.text[r.offset:], []byte("\n"))
		r.number++
		next := &r.ahead[mostPieces-1]
		*next = line{raw: raw, start: r.offset, number: r.number, cleaned: buffer}
		next.clean()
		r.offset = len(r.text) - len(rest)
	}
}

const (
	tabWidth = 8
	escape   = 0x1b
	// longestLine is more than any line of a table. Only JSON has longer ones, and it is read as it is.
	longestLine = 8 << 10
)

func (l *line) clean() {
	text := l.raw[:min(len(l.raw), longestLine)]
	for _, c := range text {
		if c >= utf8.RuneSelf || c < ' ' && c != '\t' {
			l.cleaned = appendVisible(l.cleaned[:0], text)
			text = l.cleaned
			break
		}
	}
	whole := len(text)
	for quoted := trimLeft(text); len(quoted) > 0 && quoted[0] == '>'; quoted = trimLeft(text) {
		text = quoted[1:]
	}
	l.text = trimLeft(text)
	margin := text[:len(text)-len(l.text)]
	l.indent = len(margin) + (tabWidth-1)*bytes.Count(margin, []byte("\t"))
	l.width = whole - len(margin) + l.indent
	l.text = trimRight(l.text)
}

// appendVisible appends what a terminal would show of a line: it obeys backspaces,
// drops escape sequences, and turns every kind of space into a plain one.
func appendVisible(b, text []byte) []byte {
	// Joining two files can leave the second one's byte-order mark at the start of a line.
	const zeroWidthSpace, byteOrderMark = '\u200b', '\ufeff'
	for len(text) > 0 {
		c, size := utf8.DecodeRune(text)
		switch {
		case c == escape:
			size = escapeLength(text)
		case c == '\b':
			_, last := utf8.DecodeLastRune(b)
			b = b[:len(b)-last]
		case c < ' ' && c != '\t', c == zeroWidthSpace, c == byteOrderMark:
		case c >= utf8.RuneSelf && unicode.IsSpace(c):
			b = append(b, ' ')
		default:
			b = append(b, text[:size]...)
		}
		text = text[size:]
	}
	return b
}

// escapeLength returns the length of the ECMA-48 sequence at the start of a text.
func escapeLength(text []byte) int {
	const bell = 7
	if len(text) < 2 {
		return len(text)
	}
	from, ends := 1, func(c byte) bool { return c >= '0' }
	switch text[1] {
	case '[': // This starts a color or a move of the cursor.
		from, ends = 2, func(c byte) bool { return c >= '@' }
	case ']': // This starts a window's title, which a bell or an escaped backslash ends.
		from, ends = 2, func(c byte) bool { return c == bell || c == '\\' }
	}
	if i := slices.IndexFunc(text[from:], ends); i >= 0 {
		return from + i + 1
	}
	return len(text)
}

// mayWrapInto reports whether a line is long enough for the next to be its rest.
func (l *line) mayWrapInto(next *line) bool {
	const narrowestWindow, widestWindow = 56, 256
	word, _ := firstWord(next.text)
	return len(word) > 0 && l.width <= widestWindow && l.width+1+len(word) > narrowestWindow
}

// fillsTerminal reports whether a line is as wide as a usual terminal, which wraps within a word.
func (l *line) fillsTerminal() bool { return l.width == 80 || l.width == 132 }
