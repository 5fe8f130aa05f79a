package iface

// This file reads a batch file into commands.

import (
	"errors"
	"fmt"
	"strings"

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
