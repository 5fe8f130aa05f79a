package watchlog

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// smallDisk takes bytes until its room is used up.
type smallDisk struct {
	bytes.Buffer
	room int
}

func (d *smallDisk) Write(p []byte) (int, error) {
	n, _ := d.Buffer.Write(p[:min(len(p), d.room)])
	d.room -= n
	if n < len(p) {
		return n, errors.New("no space left")
	}
	return n, nil
}

func (d *smallDisk) Sync() error  { return nil }
func (d *smallDisk) Close() error { return nil }

var beat = &Record{Time: time.Unix(1e9, 0), Kind: Beat}

func TestAFullDiskLosesNothingIfItRecovers(t *testing.T) {
	var warnings []string
	d := &smallDisk{room: 70}
	f := &File{path: "log", disk: d, warn: func(text string) { warnings = append(warnings, text) }}
	for range 3 {
		f.Add(beat)
		f.Flush()
	}
	d.room = 1000
	if err := f.Close(); err != nil || d.String() != strings.Repeat(string(beat.AppendTo(nil)), 3) || len(warnings) != 2 {
		t.Errorf("%v, warnings %q, and the log is\n%s", err, warnings, d)
	}
}

func TestADiskThatStaysFullCostsBoundedMemoryAndIsReported(t *testing.T) {
	d := &smallDisk{room: 10}
	f := &File{path: "log", disk: d, warn: func(string) {}}
	long := &Record{Time: beat.Time, Kind: New, Note: Text(strings.Repeat("x", 1<<20))}
	for range 2 * mostWaiting >> 20 {
		f.Add(long)
		f.Flush()
	}
	if err := f.Close(); len(f.waiting) > mostWaiting+2<<20 || f.NeedsStart() || err == nil || !strings.Contains(err.Error(), "lines are lost") {
		t.Errorf("%d bytes wait: %v", len(f.waiting), err)
	}
	d.room = 2 * mostWaiting
	f.Flush()
	f.Add(beat)
	if !f.NeedsStart() || len(f.waiting) > 0 {
		t.Error("a beat would hide that lines were thrown away")
	}
}

func TestOpenEndsACutLineAndSparesOtherFiles(t *testing.T) {
	path, line := filepath.Join(t.TempDir(), "log"), string(beat.AppendTo(nil))
	for before, want := range map[string]string{line + line[:20]: line + line[:20] + "\n" + line, "root:*:0:0::0:0::/root:/bin/sh\n": ""} {
		if err := os.WriteFile(path, []byte(before), fileMode); err != nil {
			t.Fatal(err)
		}
		warned := false
		f, err := Open(path, func(string) { warned = true })
		if err == nil {
			f.Add(beat)
			err = f.Close()
		}
		got, _ := os.ReadFile(path)
		if want == "" && (err == nil || string(got) != before) || want != "" && (err != nil || !warned || string(got) != want) {
			t.Errorf("%q became %q: %v", before, got, err)
		}
	}
}
