package fuzz

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

// FuzzSubscriberFile checks that any file is read with memory in proportion, and that its rows are the same after they are written and read again.
func FuzzSubscriberFile(f *testing.F) {
	frozen, err := os.ReadFile(filepath.Join(recorded.Root(), "internal", "subfile", "testdata", "subscribers-v1.csv"))
	must(f, err)
	f.Add(frozen)
	f.Add([]byte("\ufeffBilling\r\nCircuit;Description;Limit In (Mbit/s);Due\r\n;;;\r\nix0:1.2;\"a\r\nb\";1,5;x\r\n"))
	f.Fuzz(func(t *testing.T, saved []byte) {
		var file *subfile.File
		inProportion(t, len(saved), 1000, func() { file, _ = subfile.Read("file", saved, nil) })
		if file == nil {
			return
		}
		var written bytes.Buffer
		must(t, subfile.Write(&written, file.Rows))
		again, err := subfile.Read("written", written.Bytes(), nil)
		must(t, err)
		for i := range min(len(file.Rows), len(again.Rows)) {
			again.Rows[i].Line = file.Rows[i].Line
		}
		if !reflect.DeepEqual(again.Rows, file.Rows) {
			t.Fatalf("%+v is written as %s", file.Rows, written.Bytes())
		}
	})
}
