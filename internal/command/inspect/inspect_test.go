package inspect_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/command/inspect"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

func TestEveryWholeMessageIsShownBeforeAFault(t *testing.T) {
	dump, entries := recorded.File(t, "edge", "arp.bin"), len(recorded.Entries(recorded.File(t, "edge", "arp-an.txt")))
	for cut, want := range []int{entries, entries - 1} {
		r := new(capture.Recording)
		if err := r.AddBytes("arp.bin", dump[:len(dump)-cut]); err != nil {
			t.Fatal(err)
		}
		var rows, summary strings.Builder
		err := inspect.Write(&rows, r, inspect.Options{Options: render.Options{Format: render.JSON}})
		if got := strings.Count(rows.String(), `"file":`); got != want || (err != nil) != (cut > 0) {
			t.Errorf("with %d bytes cut, there are %d rows, want %d: %v", cut, got, want, err)
		}
		err = inspect.Write(&summary, r, inspect.Options{Options: render.Options{Format: render.JSON}, Summary: true})
		if text := summary.String(); !strings.Contains(text, fmt.Sprintf(`"messages":%d,`, want)) || strings.Contains(text, "damaged") != (err != nil) {
			t.Errorf("with %d bytes cut, the summary is %s: %v", cut, text, err)
		}
	}
}
