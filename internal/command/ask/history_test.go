package ask_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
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
	for ending, program := range map[string]string{"gz": "", "bz2": "", "xz": "xz", "zst": "zstd"} {
		if _, err := exec.LookPath(program); program != "" && err != nil {
			t.Logf("%s is not tried: %v", ending, err)
			continue
		}
		packed, err := os.ReadFile("testdata/bras1.log.0." + ending)
		log, _ := ask.OpenLog(bytes.NewReader(packed))
		if err != nil || log == nil {
			t.Fatalf("%s is not taken for a log: %v", ending, err)
		}
		if got, err := io.ReadAll(log); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s gives %d bytes: %v", ending, len(got), err)
		}

		// A file that is cut short must not pass for a whole one.
		log, _ = ask.OpenLog(bytes.NewReader(packed[:len(packed)*3/4]))
		if log != nil {
			h, _ := ask.NewHistory(history.Request{Key: "ann"}, ask.Output{})
			if h.AddLog("cut", log) == nil && h.Report().Status != query.StatusError {
				t.Errorf("%s: the cut is not reported", ending)
			}
		}
	}
}

func TestALogThatCannotBeUnpackedHereSaysHow(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	packed, err := os.ReadFile("testdata/bras1.log.0.zst")
	if err != nil {
		t.Fatal(err)
	}
	log, _ := ask.OpenLog(bytes.NewReader(packed))
	h, _ := ask.NewHistory(history.Request{Key: "ann"}, ask.Output{})
	err = errors.Join(h.AddLog("old.zst", log), errors.Join(h.Report().Faults...))
	if err == nil || !strings.Contains(err.Error(), "unpack it with zstd -d") {
		t.Error(err)
	}
}
