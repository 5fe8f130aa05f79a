package iface

// This file reads a batch file into commands.

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ngarp/ngarp/internal/plumbing/textfile"
)

// ParseBatch checks a whole batch file. Its error names each bad line.
func ParseBatch(name string, text []byte) ([]Command, error) {
	const mostErrors = 50
	var (
		commands    []Command
		faults      []error
		bad, number int
	)
	for line := range strings.Lines(string(textfile.Normalize(text))) {
		number++
		words, err := splitWords(strings.TrimSuffix(line, "\n"))
		if err == nil && len(words) == 0 {
			continue
		}
		var command Command
		if err == nil {
			command, err = Parse(words)
		}
		if err == nil {
			command.Line = number
			commands = append(commands, command)
			continue
		}
		bad++
		if bad <= mostErrors {
			faults = append(faults, fmt.Errorf("%s: line %d: %w", name, number, err))
		}
	}
	if bad > 0 {
		return nil, errors.Join(append(faults, fmt.Errorf("%s: %d of %d commands cannot be read; nothing was changed", name, bad, bad+len(commands)))...)
	}
	return commands, nil
}

// closers gives the closing mark of each opening quote. The curly ones come from
// word processors and chat programs.
var closers = map[rune]rune{'"': '"', '\'': '\'', '“': '”', '‘': '’'}

// splitWords splits a line as a shell would, with no expansion.
func splitWords(line string) (words []string, err error) {
	var (
		word    []byte
		started bool
		closer  rune
	)
	for line != "" {
		r, size := utf8.DecodeRuneInString(line)
		raw := line[:size]
		line = line[size:]
		switch {
		case r == '\\' && line == "":
			return nil, errors.New("a line cannot be continued with a backslash")
		case r == '\\' && (closer == 0 || closer == '"' && (line[0] == '"' || line[0] == '\\')):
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

// quote returns a word in a form that splitWords reads back the same.
func quote(word string) string {
	needsQuotes := func(r rune) bool { return unicode.IsSpace(r) || closers[r] != 0 || r == '\\' || r == '#' }
	if word != "" && !strings.ContainsFunc(word, needsQuotes) {
		return word
	}
	return `"` + strings.ReplaceAll(strings.ReplaceAll(word, `\`, `\\`), `"`, `\"`) + `"`
}
