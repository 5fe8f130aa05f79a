//go:build freebsd

package livetest

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/lab"
	"github.com/ngarp/ngarp/ngbridge"
)

var ngarp = os.Getenv("NGARP_LIVE")

func newLab(tb testing.TB) *lab.Lab {
	tb.Helper()
	if ngarp == "" {
		tb.Skip("set NGARP_LIVE to the path of ngarp, and run as root")
	}
	l, err := lab.New()
	must(tb, err)
	tb.Cleanup(func() {
		if err := errors.Join(l.Err(), l.Close()); err != nil {
			tb.Error(err)
		}
	})
	return l
}

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

type result struct {
	stdout, stderr string
	status         int
}

func runCommand(tb testing.TB, cmd *exec.Cmd) result {
	tb.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		tb.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func run(tb testing.TB, argv ...string) result {
	tb.Helper()
	return runCommand(tb, exec.Command(argv[0], argv[1:]...))
}

// ok runs a command that must succeed.
func ok(tb testing.TB, argv ...string) string {
	tb.Helper()
	r := run(tb, argv...)
	if r.status != 0 {
		tb.Fatalf("%v: %+v", argv, r)
	}
	return r.stdout
}

// row is a row of list, nodes or watch.
type row struct {
	Event, Source, IP, MAC, State, Interface, Description, Node, Trunk, Note, Link string
	NodeType                                                                       string `json:"node_type"`
	Tags                                                                           []uint16
}

func (r row) circuit() string { return ngbridge.Circuit{Trunk: r.Trunk, Tags: r.Tags}.String() }

func rowsOf(tb testing.TB, argv ...string) (rows []row) {
	tb.Helper()
	r := run(tb, slices.Concat([]string{ngarp}, argv, []string{"-o", "json"})...)
	if err := json.Unmarshal([]byte(r.stdout), &rows); err != nil || r.status > 1 {
		tb.Fatalf("%v: status %d, %s: %v", argv, r.status, r.stderr, err)
	}
	return rows
}

func circuitOf(l *lab.Lab, p lab.Port) string {
	return fmt.Sprintf("%s:%d.%d", l.Trunk, p.Outer, p.Inner)
}

var countdown = regexp.MustCompile(`(expires in |"expires(_sec)?": ?)\d+|\b(\d+[dhm])*\d+s +`)

// timeless hides the seconds left, which differ from one run to the next.
func timeless(text string) string {
	return countdown.ReplaceAllString(strings.Replace(text, "1s 5s", "S Flags", 1), "T ")
}
