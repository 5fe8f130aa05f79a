package fuzz

import (
	"bytes"
	"context"
	"flag"
	"os"
	"regexp"
	"runtime"
	"testing"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/live"
	"github.com/ngarp/ngarp/internal/match"
	listquery "github.com/ngarp/ngarp/internal/query/list"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/router"
)

// TestMain fixes the seed, so that a plain run is repeatable. -rapid.seed=0 picks one at random.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "200", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// failer is what testing.T and rapid.T share.
type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func recordingOf(t failer, model *synth.Router) *capture.Recording {
	r := new(capture.Recording)
	must(t, r.AddBytes("router", synth.Tar(model.Files())))
	return r
}

func textOf(t failer, report *ask.Report) string {
	var out bytes.Buffer
	must(t, report.Rows.Print(&out, render.Options{Format: render.JSONLines}))
	return out.String()
}

// listing returns list's rows as JSON lines, every key filled.
func listing(t failer, src source.Source, selection match.Request) string {
	t.Helper()
	report, err := ask.List(context.Background(), []*router.Router{router.FromSource(src)}, listquery.Request{Request: selection}, nil, ask.Output{Sort: []string{"description"}})
	must(t, err)
	if len(report.Faults) > 0 {
		t.Fatalf("faults: %v", report.Faults)
	}
	// The router's name is that of the file, where a capture has no other.
	return routerKey.ReplaceAllString(textOf(t, report), "")
}

var routerKey = regexp.MustCompile(`,"router":("[^"]*"|null)`)

// inProportion fails if work allocates more than so many bytes for each of its
// input, beyond a fixed allowance. That catches a size taken from a count field.
func inProportion(t *testing.T, inputSize, perByte int, work func()) {
	t.Helper()
	const allowance = 16 << 20
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	work()
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; used > allowance+uint64(inputSize)*uint64(perByte) {
		t.Fatalf("%d bytes of input made it allocate %d", inputSize, used)
	}
}

// captureOf captures a running router, and opens the file again.
func captureOf(t failer, running live.Source) *capture.Recording {
	taken, err := running.Capture(false)
	must(t, err)
	packed, err := capture.ContentsOf(taken).Pack()
	must(t, err)
	saved := new(capture.Recording)
	must(t, saved.AddBytes("capture", packed))
	return saved
}
