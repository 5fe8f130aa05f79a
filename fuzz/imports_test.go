package fuzz

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/ngarp/ngarp/"

// list runs go list for a system, and returns the words of each line.
func list(t *testing.T, goos, goarch, format, pattern string) (lines [][]string) {
	t.Helper()
	cmd := exec.Command("go", "list", "-f", format, module+pattern)
	cmd.Env = append(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=1") // Without cgo, go list would hide a file that uses it.
	out, err := cmd.Output()
	must(t, err)
	for line := range strings.Lines(strings.ReplaceAll(string(out), module, "")) {
		lines = append(lines, strings.Fields(line))
	}
	return lines
}

func TestImportRules(t *testing.T) {
	const ngmsg, ngctl, ngrecord = "internal/netgraph/ngmsg", "internal/netgraph/ngctl", "internal/netgraph/ngrecord"
	ownImports := map[string][]string{
		"parse": {}, "ngbridge": {"parse", ngmsg, ngrecord}, "join": {"parse", "ngbridge"},
		ngmsg: {"parse"}, ngctl: {ngmsg}, ngrecord: {"parse", ngmsg, ngctl},
	}
	mayCallTheKernel := []string{"internal/kernel", "internal/testkit/lab", "tools/benchlive"}
	mayHandleFilters := append([]string{"internal/probe", "internal/testkit/scripted"}, mayCallTheKernel...)
	mayUseUnicodeTables := []string{"internal/plumbing/textfile", "internal/render"}
	for _, words := range list(t, "freebsd", "amd64", `{{.ImportPath}} {{join .Imports " "}}`, "...") {
		pkg := words[0]
		for _, imported := range words[1:] {
			allowed, isPublic := ownImports[pkg]
			top, _, _ := strings.Cut(imported, "/")
			touchesOS := slices.Contains([]string{"os", "net", "syscall", "unsafe"}, top) && imported != "net/netip"
			isOurs := slices.Contains([]string{"parse", "join", "ngbridge", "internal", "cmd", "fuzz"}, top)
			mayImport := mayCallTheKernel
			if strings.HasPrefix(imported, "golang.org/x/text/") {
				mayImport = mayUseUnicodeTables
			}
			if imported == "golang.org/x/term" {
				mayImport = []string{"internal/plumbing/terminal"}
			}
			if imported == "golang.org/x/sys/unix" { // Job control is no call to a router's kernel.
				mayImport = append([]string{"internal/plumbing/terminal"}, mayCallTheKernel...)
			}
			if imported == "golang.org/x/net/bpf" {
				mayImport = mayHandleFilters
			}
			if imported == "C" || imported == "fuzz" ||
				isPublic && (touchesOS || strings.Contains(top, ".") || isOurs && !slices.Contains(allowed, imported)) ||
				strings.HasPrefix(imported, "golang.org/x/") && !slices.Contains(mayImport, pkg) ||
				strings.Contains(imported, "urfave") && pkg != "cmd/ngarp" {
				t.Errorf("%s imports %s", pkg, imported)
			}
		}
	}
}

// within reports whether a package is in one of some folders, or below it.
func within(pkg string, folders []string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(pkg+"/", folder+"/") })
}

func TestDataMovesOneWay(t *testing.T) {
	sources := []string{"internal/source", "internal/live", "internal/capture", "internal/kernel", "internal/probe"}
	output := []string{"internal/view", "internal/render"}
	commands := []string{"internal/command", "cmd", "flag", "github.com/urfave"}
	rules := []struct {
		packages, banned []string
		reason           string
	}{
		{[]string{"internal/query"}, slices.Concat(sources, output, commands), "a question turns snapshots into rows, and knows nothing of flags or printing"},
		{output, slices.Concat(sources, commands), "output shows only what a question has found"},
		{sources, slices.Concat([]string{"router", "internal/query"}, output, commands), "a source lies below package router"},
		{[]string{"internal/live"}, []string{"internal/capture"}, "neither source needs the other"},
		{[]string{"router"}, slices.Concat([]string{"internal/query"}, output, commands), "a snapshot knows nothing of what is asked of it"},
	}
	for _, words := range list(t, "freebsd", "amd64", `{{.ImportPath}} {{join .Imports " "}}`, "...") {
		for _, imported := range words[1:] {
			for _, rule := range rules {
				if within(words[0], rule.packages) && within(imported, rule.banned) {
					t.Errorf("%s imports %s, but %s", words[0], imported, rule.reason)
				}
			}
		}
	}
}

func TestProgramsLinkOnlyWhatTheyNeed(t *testing.T) {
	forTests := []string{"testing", "internal/testkit", "pgregory.net/rapid"}
	for _, program := range []struct {
		path, goos, goarch string
		banned             []string
	}{
		{"cmd/ngarp", "freebsd", "amd64", forTests},
		{"cmd/ngarp-plugin", "wasip1", "wasm", append(forTests, "internal/kernel", "internal/probe", "net", "github.com/urfave/cli/v2")},
	} {
		for _, linked := range list(t, program.goos, program.goarch, `{{join .Deps " "}}`, program.path)[0] {
			if within(linked, program.banned) && linked != "net/netip" {
				t.Errorf("%s links %s", program.path, linked)
			}
		}
	}
}

// These parts of package net list every interface, which is slow on a large router, and an IPv6 zone can set that off unseen.
func TestNothingListsInterfacesThroughNet(t *testing.T) {
	for _, files := range list(t, "freebsd", "amd64", `{{range .GoFiles}}{{$.Dir}}/{{.}} {{end}}`, "...") {
		for _, file := range files {
			text, err := os.ReadFile(file)
			must(t, err)
			for _, call := range []string{"net.Interface", "net.ResolveIPAddr", "net.IPAddr"} {
				if strings.Contains(string(text), call) {
					t.Errorf("%s uses %s", file, call)
				}
			}
		}
	}
}
