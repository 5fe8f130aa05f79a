package iface

// This file reads and writes words as a shell quotes them. Nothing is expanded,
// so whatever a shell would expand or act on is refused.

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// closers gives the closing mark of each opening quote. The curly ones come from
// word processors and chat programs.
var closers = map[rune]rune{'"': '"', '\'': '\'', '“': '”', '‘': '’'}

// escapingQuote opens the shell's quotes in which \t or \033 stands for a byte.
const escapingQuote = "$'"

// splitWords splits a line as a shell would.
func splitWords(line string) (words []string, err error) {
	var (
		word    []byte
		started bool
		closer  rune
	)
	for line != "" {
		if closer == 0 && strings.HasPrefix(line, escapingQuote) {
			word, line, err = appendEscaped(word, line[len(escapingQuote):])
			if err != nil {
				return nil, err
			}
			started = true
			continue
		}
		r, size := utf8.DecodeRuneInString(line)
		raw := line[:size]
		line = line[size:]
		if cause := shellMeaning(r, line, closer, started); cause != "" {
			return nil, fmt.Errorf("%s is shell syntax, and %s; if it is text, put it in single quotes", raw, cause)
		}
		switch {
		case r == '\\' && line == "":
			return nil, errors.New("a line cannot be continued with a backslash")
		case r == '\\' && (closer == 0 || closer == '"' && strings.ContainsAny(line[:1], "\"\\$`")):
			word, started, line = append(word, line[0]), true, line[1:]
		case closer != 0 && r == closer:
			closer = 0
		case closer != 0:
			word = append(word, raw...)
		case closers[r] != 0:
			closer, started = closers[r], true
		case r == '#' && !started:
			line = ""
		case !unicode.IsSpace(r):
			word, started = append(word, raw...), true
		case started:
			words, word, started = append(words, string(word)), word[:0], false
		}
	}
	if closer != 0 {
		return nil, fmt.Errorf("a quote is not closed by %c", closer)
	}
	if started {
		words = append(words, string(word))
	}
	return words, nil
}

// shellMeaning says why a character cannot be taken as a shell would take it, or
// returns "" if it can. The closer is that of the quotes around it, if any.
func shellMeaning(r rune, rest string, closer rune, inWord bool) string {
	next, _ := utf8.DecodeRuneInString(rest)
	switch {
	case closer == '\'', closer == '’':
	case r == '`', r == '$' && next == '(':
		return "commands are not substituted"
	case r == '$' && (unicode.IsLetter(next) || strings.ContainsRune(digits+"_{[@*#?$!-", next) || closer == 0 && next == '"'):
		return "variables are not expanded"
	case closer != 0:
	case strings.ContainsRune("*?[", r), r == '{' && next != '}', r == '~' && !inWord:
		return "patterns are not expanded"
	case strings.ContainsRune(";&|()", r):
		return "a line holds one command"
	case r == '<', r == '>':
		return "nothing is redirected"
	}
	return ""
}

// appendEscaped reads what follows an escapingQuote, and returns the rest of the line.
func appendEscaped(word []byte, line string) (longer []byte, rest string, err error) {
	for !strings.HasPrefix(line, "'") {
		r, multibyte, tail, err := strconv.UnquoteChar(line, '\'')
		if err != nil {
			return nil, "", errors.New(`$' is not closed, or has an escape other than those such as \t, \033 and \x1b`)
		}
		if multibyte {
			word = utf8.AppendRune(word, r)
		} else {
			word = append(word, byte(r))
		}
		line = tail
	}
	return word, line[1:], nil
}

// quote returns a word in a form that splitWords and a shell read back the same,
// and that has nothing in it for a terminal to act on.
func quote(word string) string {
	needsQuotes := func(r rune) bool {
		return !unicode.IsLetter(r) && !strings.ContainsRune(digits+"_-+.,:/@%", r)
	}
	switch {
	case word != "" && !strings.ContainsFunc(word, needsQuotes):
		return word
	case utf8.ValidString(word) && !strings.ContainsFunc(word, func(r rune) bool { return !strconv.IsGraphic(r) }):
		return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
	}
	// No quote is left inside, so that a shell which lacks this form runs nothing either.
	quoted := []byte(escapingQuote)
	for _, b := range []byte(word) {
		if b < ' ' || b > '~' || b == '\'' || b == '\\' {
			quoted = fmt.Appendf(quoted, `\%03o`, b)
		} else {
			quoted = append(quoted, b)
		}
	}
	return string(quoted) + "'"
}
