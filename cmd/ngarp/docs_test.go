package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

func readText(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	must(t, err)
	return strings.ReplaceAll(string(text), "\r", "")
}

// TestTheManualsTranscripts runs each console block. A command may feed a grep for plain text in single quotes.
func TestTheManualsTranscripts(t *testing.T) {
	t.Chdir(recorded.Root())
	pages, _ := filepath.Glob("docs/*.md")
	ran := 0
	for _, page := range append(pages, "README.md") {
		for _, block := range regexp.MustCompile("(?s)```console\n(.*?)```").FindAllStringSubmatch(readText(t, page), -1) {
			for _, example := range regexp.MustCompile(`(?m)^\$ `).Split(block[1], -1)[1:] {
				command, want, _ := strings.Cut(example, "\n")
				command, sought, _ := strings.Cut(command, " | grep ")
				if got := run(strings.Fields(command)[1:]...); grep(got.stdout, strings.Trim(sought, "'"))+got.stderr != want {
					t.Errorf("%s: %s prints\n%s%s", page, command, got.stdout, got.stderr)
				}
				ran++
			}
		}
	}
	if ran < 10 {
		t.Errorf("only %d examples were found", ran)
	}
}

func grep(text, sought string) string {
	lines := slices.Collect(strings.Lines(text))
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, sought) }), "")
}

// anchorsOf returns the anchors that GitHub gives the headings of a page.
func anchorsOf(page string) (anchors []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		words := regexp.MustCompile(`[^a-z0-9_ -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		anchors = append(anchors, strings.ReplaceAll(words, " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Chdir(recorded.Root())
	pages, _ := filepath.Glob("docs/*.md")
	linked := map[string]bool{}
	for _, page := range append(pages, "README.md", "CHANGELOG.md", "testdata/dumps/README.md") {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)#?([^):]*)\)`).FindAllStringSubmatch(readText(t, page), -1) {
			target, anchor := filepath.Join(filepath.Dir(page), cmp.Or(link[1], filepath.Base(page))), link[2]
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchorsOf(readText(t, target)), anchor) {
				t.Errorf("%s links to %s#%s, which is not there", page, target, anchor)
			}
			linked[target] = linked[target] || page == "README.md" || filepath.Base(page) == "guide.md"
		}
	}
	for _, page := range pages {
		if !linked[page] {
			t.Errorf("neither the README nor the guide links to %s", page)
		}
	}
}

// The completions read commands and options from the help, and have only these values written out.
func TestTheCompletionsHaveEveryStatusAndState(t *testing.T) {
	t.Chdir(recorded.Root())
	for _, command := range []string{"show --status ?", "list --state ?"} {
		refusal := run(strings.Fields(command + " --from testdata/dumps/isp")...).stderr
		list := regexp.MustCompile(`(?:use|are) (.*)`).FindStringSubmatch(refusal)
		if list == nil {
			t.Fatalf("%s lists no choices: %s", command, refusal)
		}
		choices := strings.NewReplacer(", ", " ", " or ", " ").Replace(list[1])
		for _, name := range []string{"ngarp.bash", "ngarp.fish", "_ngarp"} {
			if !strings.Contains(readText(t, "packaging/completions/"+name), choices) {
				t.Errorf("%s lacks the list %q", name, choices)
			}
		}
	}
}

func TestHelpAndBothManualsAgree(t *testing.T) {
	t.Chdir(recorded.Root())
	app := new(session).newApp()
	options := []string{"--help"}
	for _, flag := range allFlags(&cli.Command{Flags: app.Flags, Subcommands: app.Commands}) {
		options = append(options, "--"+flag.Names()[0])
	}
	sorted := func(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }
	var manual strings.Builder
	pages, _ := filepath.Glob("docs/*.md")
	for _, page := range pages {
		manual.WriteString(readText(t, page))
	}
	for _, text := range []string{manual.String(), strings.ReplaceAll(readText(t, "packaging/ngarp.8"), "Fl -", "--")} {
		documented := regexp.MustCompile(`--[a-z][a-z0-9-]+`).FindAllString(strings.ReplaceAll(text, "--libxo", ""), -1)
		recorded.Same(t, sorted(documented), sorted(options))
	}

	var visit func(path []string, commands []*cli.Command)
	visit = func(path []string, commands []*cli.Command) {
		help := run(append(path, "--help")...)
		if help.status != 0 || !strings.Contains(help.stdout, "Examples:") {
			t.Errorf("%v --help: %+v", path, help)
		}
		for _, example := range regexp.MustCompile(`(?m)^ +ngarp ([a-z-][^|\n]*)`).FindAllStringSubmatch(help.stdout, -1) {
			args := strings.Fields(example[1])
			if _, _, isStock := cutStockCommand(args); !isStock {
				if _, _, err := arrange(app, args); err != nil {
					t.Errorf("the example %q: %v", example[1], err)
				}
			}
		}
		for _, command := range commands {
			visit(append(slices.Clone(path), command.Name), command.Subcommands)
		}
	}
	visit(nil, app.Commands)
}

func TestTheReadmesCommandRuns(t *testing.T) {
	t.Chdir(recorded.Root())
	command := regexp.MustCompile(`(?m)^go run \./cmd/ngarp ([^#\n]*)`).FindStringSubmatch(readText(t, "README.md"))[1]
	if got := run(strings.Fields(command)...); got.status != 0 || got.stderr != "" || !strings.Contains(got.stdout, "lagg0:100.10") {
		t.Errorf("%s: %+v", command, got)
	}
}

func TestTheReadmesProgramRuns(t *testing.T) {
	t.Chdir(recorded.Root())
	const folder = "./docs/examples/circuit"
	shown := regexp.MustCompile("(?s)```go\n(.*?)```").FindStringSubmatch(readText(t, "README.md"))[1]
	if !strings.Contains(strings.ReplaceAll(readText(t, folder+"/main.go"), "\n\t", "\n"), shown) {
		t.Errorf("the README's example is not the one in %s", folder)
	}
	if out, err := exec.Command("go", "run", folder).Output(); err != nil || string(out) != "epair0a:100.11\n" {
		t.Errorf("it prints %q: %v", out, err)
	}
}
