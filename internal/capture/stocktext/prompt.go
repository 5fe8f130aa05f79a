package stocktext

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// command is what was typed at a prompt.
type command struct {
	text, host string
	// prints says which tables the command lists on the terminal.
	prints [tableCount]bool
	// narrows says of which tables it lists only a part.
	narrows [tableCount]bool
	// dropsLines says that it may leave out some of the lines about one interface.
	dropsLines bool
}

// cutPrompt splits a line such as "admin@edge1:~ # arp -an". A command of ours
// counts without a prompt too, as people often leave that out.
func cutPrompt(text []byte) (prompt, typed []byte, ok bool) {
	const mostWords = 4
	rest := text
	for i := 0; i < mostWords && len(rest) > 0; i++ {
		var word []byte
		word, rest = firstWord(rest)
		prompt = trimRight(text[:len(text)-len(rest)])
		switch end := word[len(word)-1]; {
		case i == 0 && tableOfTool(string(word)) != noTable && (len(rest) == 0 || rest[0] == '-'):
			return nil, text, true
		case end == ':' && text[0] == '[' && has(word, "@"): // This is the prompt of pfSense.
			return prompt, rest, true
		case strings.IndexByte("#$%>", end) < 0 || bytes.ContainsAny(prompt, "<="):
		case end == '>' && bytes.Equal(prompt, bytes.ToUpper(prompt)): // This is the end of a wrapped list of flags.
		case has(prompt, "@"), i <= 1 && bytes.ContainsAny(prompt, "~/"), i == 0 && !has(word, ":"):
			return prompt, rest, true
		}
	}
	return cutBeforeTool(text)
}

// cutBeforeTool finds a command of ours behind a prompt of any other form. One with
// a pipe counts after any words, since a filter that is overlooked makes entries seem gone.
func cutBeforeTool(text []byte) (prompt, typed []byte, ok bool) {
	if !has(text, "arp -") && !has(text, "ndp -") && !has(text, "ifconfig") && !has(text, "ngctl ") {
		return nil, nil, false
	}
	found := toolCall().FindSubmatchIndex(text)
	if found == nil {
		return nil, nil, false
	}
	prompt, typed = trimRight(text[:found[2]]), text[found[2]:]
	if end, _ := utf8.DecodeLastRune(prompt); len(prompt) == 0 && !has(typed, ": ") || strings.ContainsRune(promptEnds, end) {
		return prompt, typed, true
	}
	return nil, typed, has(typed, "|")
}

// promptEnds has the characters that a prompt can end with.
const promptEnds = "#$%>❯»›"

var toolCall = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|[^\w./-])((?:sudo |doas )?(?:/[\w/]*/)?(?:(?:arp|ndp|ifconfig) +-|ifconfig *\||ngctl (?:list|ls|show)))`)
})

// isSeparator reports whether a line only marks where some output starts or ends.
func isSeparator(text []byte) bool {
	return startsWith(text, "```", "~~~", "==", "---", "{code", "{noformat", "Script started", "Script done") || string(text) == "--"
}

// isPagerMark reports whether a line is what more(1) shows between two pages.
func isPagerMark(text []byte) bool {
	return startsWith(text, "--More--") && !has(text, " at ") && len(text) <= len("--More--(byte 1000000000)") || string(text) == pagerEnd
}

// pagerEnd is what a pager shows after the last page.
const pagerEnd = "(END)"

func tableOfTool(word string) Table {
	for _, table := range [...]Table{ARP, NDP, Ifconfig, Ngctl} {
		if word == table.String() {
			return table
		}
	}
	return noTable
}

func parseCommand(prompt, typed []byte) command {
	c := command{text: string(typed), host: hostInPrompt(string(prompt))}
	line := strings.NewReplacer("2>&1", "", "|&", "|", "(", " ", ")", " ").Replace(c.text)
	for pipeline := range strings.FieldsFuncSeq(line, func(c rune) bool { return c == ';' || c == '&' }) {
		c.addPipeline(pipeline)
	}
	// In "(arp -an; ndp -an) | grep x", the filter takes the output of every command.
	if packed := strings.ReplaceAll(c.text, " ", ""); c.dropsLines && (strings.Contains(packed, ")|") || strings.Contains(packed, "}|")) {
		for table := range c.narrows {
			c.narrows[table] = true
		}
	}
	return c
}

func (c *command) addPipeline(pipeline string) {
	first, later, _ := strings.Cut(pipeline, "|")
	first, _, redirected := strings.Cut(first, ">")
	words := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(first))
	filtered := slices.ContainsFunc(words, func(word string) bool {
		return strings.HasSuffix(word, "grep") || slices.Contains([]string{"head", "tail", "sed", "awk", "rg", "perl", "cut", "uniq"}, path.Base(word))
	})
	for stage := range strings.SplitSeq(later, "|") {
		if words := strings.Fields(stage); len(words) > 0 && !passesEveryLine(words) {
			filtered = true
		}
	}
	c.dropsLines = c.dropsLines || filtered
	at := slices.IndexFunc(words, func(word string) bool { return tableOfTool(path.Base(word)) != noTable })
	if at < 0 {
		for table := range c.narrows {
			c.narrows[table] = c.narrows[table] || filtered
		}
		return
	}
	if host, remote := hostInCommand(words[:at]); remote {
		c.host = host
	}
	table, args := tableOfTool(path.Base(words[at])), words[at+1:]
	flags, operands := splitArguments(args)
	narrows := filtered || len(operands) > 0 || table == Ifconfig && strings.ContainsAny(flags, "dugG")
	c.narrows[table] = c.narrows[table] || narrows
	c.prints[table] = !narrows && !redirected && table <= NDP && strings.Trim(flags, "n") == "a"
	c.dropsLines = c.dropsLines || table == Ifconfig && slices.ContainsFunc(operands, func(word string) bool {
		return slices.Contains([]string{"inet", "inet6", "ether", "link"}, word)
	})
}

// passesEveryLine reports whether a stage of a pipeline is known to leave nothing out.
func passesEveryLine(words []string) bool {
	flags, operands := splitArguments(words[1:])
	switch path.Base(words[0]) {
	case "cat", "tee", "column":
		return true
	case "more", "less":
		return len(operands) == 0 && !strings.Contains(flags, "p") // Either can start further down.
	case "sort":
		return !strings.Contains(flags, "u") && !slices.Contains(words, "--unique")
	}
	return false
}

// splitArguments returns the letters of a command's flags, and the words that select something.
func splitArguments(args []string) (flags string, operands []string) {
	for i, arg := range args {
		switch {
		case strings.HasPrefix(arg, "--"), i > 0 && (args[i-1] == "--libxo" || args[i-1] == "-f"):
		case strings.HasPrefix(arg, "-"):
			flags += arg[1:]
		default:
			operands = append(operands, arg)
		}
	}
	return flags, operands
}
