package iface_test

import (
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/command/iface"
)

func TestShellSyntaxIsRefused(t *testing.T) {
	for cause, texts := range map[string][]string{
		"variables are not expanded":   {"$A", "${A}.1", `"a $1"`, "“$A”", "a$@"},
		"commands are not substituted": {"$(id)", "`id`", "\"`id`\"", `"$((1+1))"`},
		"patterns are not expanded":    {"a*", "a?", "a[12]", "a{1,2}", "a{1..9}", "~"},
		"a line holds one command":     {"a;", "a && b", "a|b", "a &", "(a)"},
		"nothing is redirected":        {"a >b", "a 2>b", "a<b"},
	} {
		for _, text := range texts {
			_, err := iface.ParseBatch("b", []byte("# $A\nset a description "+text))
			if err == nil || !strings.HasPrefix(err.Error(), "b: line 2: ") || !strings.Contains(err.Error(), cause) {
				t.Errorf("%s: %v", text, err)
			}
		}
	}
}

func TestQuotedSyntaxIsText(t *testing.T) {
	for text, want := range map[string]string{`"\$A"`: `'$A'`, `\$A\;`: `'$A;'`, `"5$ (a*;b)"`: `'5$ (a*;b)'`, `a~b`: `'a~b'`, `$'a\tb'`: `$'a\011b'`, "a # $A;": "a"} {
		commands, err := iface.ParseBatch("b", []byte("set a description "+text))
		if err != nil || commands[0].String() != "set a description "+want {
			t.Errorf("%s: %v, %v", text, commands, err)
		}
	}
}

func TestAPrintedCommandReadsBackTheSame(t *testing.T) {
	bash, noBash := exec.LookPath("bash")
	for _, text := range []string{"a $(echo b)", "`echo b`", "it's", `\x41 \`, "*", "~", "a;b", "#", "“ü”", "a\nb\r", "\x1b[2J'\\", "\xff", "\u202e", "{a,b}", "!"} {
		c, err := iface.Parse([]string{"set", "a", "description", text})
		if err != nil {
			t.Fatal(err)
		}
		printed := c.String()
		again, err := iface.ParseBatch("b", []byte(printed))
		if err != nil || again[0].String() != printed || strings.ContainsFunc(printed, func(r rune) bool { return !strconv.IsGraphic(r) }) {
			t.Errorf("%q is printed as %q: %v", text, printed, err)
		}
		if noBash != nil {
			continue
		}
		shell := exec.Command(bash)
		shell.Stdin = strings.NewReader(printed + "\nprintf %s \"$3\"\n")
		if got, err := shell.Output(); err != nil || string(got) != text {
			t.Errorf("bash reads %s as %q: %v", printed, got, err)
		}
	}
}
