package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/urfave/cli/v2"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

// TestMain makes the programs that the scripts run. They have no kernel, even on FreeBSD.
func TestMain(m *testing.M) {
	program := func() {
		s := &session{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, openKernel: noKernel}
		os.Exit(s.run(os.Args))
	}
	const rarely = 400 // Each command leaves a few large buffers, for which the collector would run every time.
	debug.SetGCPercent(rarely)
	cli.HelpFlag = unwrittenFlag{cli.HelpFlag.(*cli.BoolFlag)}
	testscript.Main(m, map[string]func(){"ngarp": program, "arp": program, "ndp": program})
}

// unwrittenFlag lets commands run side by side in one process. urfave/cli has one help flag for all, and writes to it in each run.
type unwrittenFlag struct{ *cli.BoolFlag }

func (f unwrittenFlag) Apply(set *flag.FlagSet) error { return new(*f.BoolFlag).Apply(set) }

func noKernel() (*kernel.Kernel, error) { return nil, kernel.ErrNotFreeBSD }

type result struct {
	stdout, stderr string
	status         int
}

// runOn runs a command line in this process, on a scripted kernel or on none.
func runOn(fake *scripted.Kernel, stdin []byte, args ...string) result {
	var stdout, stderr strings.Builder
	s := &session{stdin: bytes.NewReader(stdin), stdout: &stdout, stderr: &stderr, openKernel: noKernel}
	if fake != nil {
		s.openKernel = func() (*kernel.Kernel, error) { return kernel.New(fake), nil }
	}
	status := s.run(append([]string{"ngarp"}, args...))
	return result{stdout.String(), stderr.String(), status}
}

func run(args ...string) result { return runOn(nil, nil, args...) }

// on runs a command line on a made-up router.
func on(r *synth.Router, args ...string) result {
	return runOn(nil, synth.Tar(r.Files()), append(args, "--from", "-")...)
}

// anyRouter hides the router's name, which is that of the file where a capture has no other.
func (r result) anyRouter() result {
	r.stdout = regexp.MustCompile(`"router":("[^"]*"|null)`).ReplaceAllString(r.stdout, `"router":null`)
	return r
}

type row map[string]any

func (r result) rows(t *testing.T) (rows []row) {
	t.Helper()
	if err := json.Unmarshal([]byte(r.stdout), &rows); err != nil {
		t.Fatalf("%v: %+.300v", err, r)
	}
	return rows
}

func (r row) text(key string) string {
	text, _ := r[key].(string)
	return text
}

// words returns any value as subscribers.tsv would have it: null as nothing, and a list joined by dots.
func (r row) words(key string) string {
	switch value := r[key].(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case []any:
		return strings.ReplaceAll(strings.Trim(fmt.Sprint(value), "[]"), " ", ".")
	}
	return r.text(key)
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// TestScripts runs the transcripts in testdata/script. $D is the folder of recordings.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("D", recorded.Path())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// exits STATUS PROGRAM ARGUMENT...
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				status := "exit status 0"
				if err := ts.Exec(args[1], args[2:]...); err != nil {
					status = err.Error()
				}
				if status != "exit status "+args[0] {
					ts.Fatalf("%s, want %s", status, args[0])
				}
			},
			// The command "cut FILE BYTES COPY" makes a copy of a file that is cut short.
			"cut": func(ts *testscript.TestScript, _ bool, args []string) {
				size, err := strconv.Atoi(args[1])
				ts.Check(err)
				ts.Check(os.WriteFile(ts.MkAbs(args[2]), []byte(ts.ReadFile(args[0])[:size]), 0o600))
			},
		},
	})
}
