package stocktext

import (
	"bytes"
	"slices"
	"strings"
)

// maskWords are what people write in place of a value that they keep to themselves.
var maskWords = []string{
	"redacted", "masked", "hidden", "removed", "censored", "anonymi", "obfuscated", "scrubbed",
	"a.b.c.", "aa.bb.", "aaa.bbb.", "<ip", "<mac", "<addr", "<wan", "<public", "[ip", "[mac", "_ip", "-ip", ".ip.", "_mac",
}

// isMasked reports whether a line that was not understood has a value which somebody
// has hidden, as in 192.0.2.xx, 02:00:5e:**:**:** or [redacted].
func isMasked(text []byte) bool {
	line := strings.ToLower(string(text))
	if slices.ContainsFunc(maskWords, func(word string) bool { return strings.Contains(line, word) }) {
		return true
	}
	for word := range strings.FieldsSeq(line) {
		if isMaskedValue(strings.Trim(word, "()[]<>")) {
			return true
		}
	}
	return false
}

func isMaskedValue(word string) bool {
	const maskMarks, hexDigits = "xyzn*#?_•█…", "0123456789abcdef"
	word, _, _ = strings.Cut(word, "%")
	word, _, _ = strings.Cut(word, "/")
	word = strings.TrimPrefix(word, "0x")
	if !strings.ContainsAny(word, maskMarks) || strings.Trim(word, maskMarks+hexDigits+".:-") != "" {
		return false
	}
	// A value has several groups, unless a run of marks stands for all of it.
	const shortestRun = 3
	separators := strings.Count(word, ".") + strings.Count(word, ":") + strings.Count(word, "-")
	return separators >= 2 || len(word) >= shortestRun && strings.Trim(word, maskMarks) == ""
}

// isMaskedNDP reports whether a line ends as one of ndp does, and has a masked value.
func isMaskedNDP(text []byte) bool {
	return (endsAsNDP(text) || endsAsNDP(trimRight(bytes.TrimSuffix(text, []byte("R"))))) && isMasked(text)
}
