package stocktext

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

const saveApart = "save the text of each in a folder of its own"

// OneRouter returns an error if two names from prompts are those of different routers.
// A name may be empty, or lack its domain.
func OneRouter(a, b string) error {
	x, y := strings.ToLower(a)+".", strings.ToLower(b)+"."
	if a == "" || b == "" || strings.HasPrefix(x, y) || strings.HasPrefix(y, x) {
		return nil
	}
	return fmt.Errorf("the prompts show two routers, %q and %q; %s", a, b, saveApart)
}

// hostInPrompt returns the name in a prompt such as "root@north:~ #" or "north%", or nothing if it has none.
func hostInPrompt(prompt string) string {
	_, rest, hasUser := strings.Cut(prompt, "@")
	if !hasUser {
		rest = strings.TrimLeft(prompt, "[<") // A word in round brackets is an environment or a branch.
	}
	isOutsideName := func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && !strings.ContainsRune(".-_", c)
	}
	name := rest[:max(strings.IndexFunc(rest, isOutsideName), 0)]
	if hasUser || name == "" {
		return name
	}
	// With no @, the first word can also be a time, a user, or a shell and its version.
	word, _, _ := strings.Cut(name, "-")
	if unicode.IsDigit(rune(name[0])) || name == "root" || name == "admin" || slices.Contains([]string{"", "sh", "bash", "csh", "tcsh", "zsh", "ksh"}, word) {
		return ""
	}
	return name
}

// hostInCommand returns the machine or jail that the words before a tool's name run it in, if that is not the prompt's.
func hostInCommand(words []string) (host string, remote bool) {
	// These are the options of each program that take a value.
	withValue := map[string]string{"ssh": "BbcDEeFIiJLlmOoPpQRSWw", "jexec": "duU"}
	at := slices.IndexFunc(words, func(word string) bool { return withValue[word] != "" })
	for i := at + 1; at >= 0 && i < len(words); i++ {
		word := words[i]
		if word[0] != '-' {
			return word[strings.IndexByte(word, '@')+1:], true
		}
		if strings.IndexAny(word, withValue[words[at]]) == len(word)-1 {
			i++
		}
	}
	return "", false
}
