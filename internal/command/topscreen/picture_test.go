package topscreen

import (
	"flag"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/query/top"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/router"
)

var update = flag.Bool("update", false, "write docs/top.svg again")

// TestTheReadmesPictureIsTheScreen draws the traffic between two recordings, as a terminal would show it.
func TestTheReadmesPictureIsTheScreen(t *testing.T) {
	const columns, rows = 120, 8
	t.Chdir(recorded.Root())
	subscribers, outcome, err := top.Since(reading(t, "before.tgz"), reading(t, "after.tgz"))
	must(t, err)
	s := Screen{shown: view.TopScreen{Help: help}}
	s.show(sample{subscribers: subscribers, outcome: outcome})
	lines, err := s.shown.Lines(columns, rows)
	must(t, err)

	const path = "docs/top.svg"
	fresh := picture(lines, columns)
	if *update {
		must(t, os.WriteFile(path, []byte(fresh), 0o644))
	}
	saved, err := os.ReadFile(path)
	must(t, err)
	if strings.ReplaceAll(string(saved), "\r", "") != fresh {
		t.Errorf("%s is stale; run this test with -update. The screen is\n%s", path, strings.Join(lines, "\n"))
	}
}

func reading(t *testing.T, name string) *router.Snapshot {
	r, err := router.OpenCapture(filepath.Join("testdata", "slow", name))
	must(t, err)
	snap, err := r.Read(t.Context(), router.MeterNeed(router.Selection{}))
	must(t, err)
	return snap
}

// picture returns the lines as SVG. Its spaces are no-break ones, since not every viewer keeps a run of plain ones.
func picture(lines []string, columns int) string {
	// These are pixels. The letters of a monospaced font are about 0.6 times as wide as its size.
	const fontSize, letterWidth, lineHeight, margin = 13, 8, 19, 12
	width, height := columns*letterWidth+2*margin, len(lines)*lineHeight+2*margin
	var svg strings.Builder
	fmt.Fprintf(&svg, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" role="img"`, width, height)
	fmt.Fprintf(&svg, ` font-family="Menlo, Consolas, 'DejaVu Sans Mono', monospace" font-size="%d" fill="#e6edf3">`+"\n", fontSize)
	svg.WriteString("<title>ngarp top</title>\n" + `<rect width="100%" height="100%" rx="6" fill="#161b22"/>` + "\n")
	for i, line := range lines {
		text := strings.ReplaceAll(html.EscapeString(line), " ", "\u00a0")
		fmt.Fprintf(&svg, `<text x="%d" y="%d">%s</text>`+"\n", margin, margin+fontSize+i*lineHeight, text)
	}
	return svg.String() + "</svg>\n"
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
