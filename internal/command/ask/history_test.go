package ask_test

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/history"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

func TestALogIsReadInEachOfNewsyslogsFormats(t *testing.T) {
	want, err := os.ReadFile(filepath.Join(recorded.Root(), "testdata", "logs", "bras1.log.0"))
	if err != nil {
		t.Fatal(err)
	}
	for _, ending := range []string{"gz", "bz2", "xz", "zst"} {
		packed, err := os.ReadFile("testdata/bras1.log.0." + ending)
		log, _ := ask.OpenLog(bytes.NewReader(packed))
		if err != nil || log == nil {
			t.Fatalf("%s is not taken for a log: %v", ending, err)
		}
		if got, err := io.ReadAll(log); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s gives %d bytes: %v", ending, len(got), err)
		}

		// A file that is cut short must not pass for a whole one.
		if log, _ = ask.OpenLog(bytes.NewReader(packed[:len(packed)*3/4])); log != nil {
			h, _ := ask.NewHistory(history.Request{Key: "ann"}, ask.Output{})
			if h.AddLog("cut", log) == nil && h.Report().Status != query.StatusError {
				t.Errorf("%s: the cut is not reported", ending)
			}
		}
	}
}
