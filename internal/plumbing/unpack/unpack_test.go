package unpack_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/plumbing/unpack"
)

// content returns what a stream holds, by whichever of the two ways takes it.
func content(packed []byte) ([]byte, error) {
	stream := bufio.NewReader(bytes.NewReader(packed))
	if unpacked := unpack.ByProgram(stream); unpacked != nil {
		return io.ReadAll(unpacked)
	}
	unpacked, err := unpack.Reader(stream)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(unpacked)
}

// Each file in testdata is the output of seq 2000, packed by the format's own program.
func TestAStreamIsWholeOrHasAnError(t *testing.T) {
	var want []byte
	for n := range 2000 {
		want = fmt.Appendln(want, n+1)
	}
	for ending, program := range map[string]string{"gz": "", "bz2": "", "xz": "xz", "zst": "zstd"} {
		t.Run(ending, func(t *testing.T) {
			if _, err := exec.LookPath(program); program != "" && err != nil {
				t.Skip(err)
			}
			packed, err := os.ReadFile("testdata/numbers." + ending)
			if err != nil {
				t.Fatal(err)
			}
			if got, err := content(packed); err != nil || !bytes.Equal(got, want) {
				t.Errorf("the file gives %d bytes, want %d: %v", len(got), len(want), err)
			}
			if got, err := content(bytes.Repeat(packed, 2)); err != nil || !bytes.Equal(got, bytes.Repeat(want, 2)) {
				t.Errorf("two files in a row give %d bytes, want %d: %v", len(got), 2*len(want), err)
			}
			if _, err := content(packed[:len(packed)-1]); err == nil {
				t.Error("a file that is cut short passes for a whole one")
			}
		})
	}
}

func TestAnyOtherStreamIsItsOwnContent(t *testing.T) {
	for _, text := range []string{"", "\x1f", "BZ", "\xfd7zXZ", "{\"event\":\"start\"}\n"} {
		if got, err := content([]byte(text)); err != nil || string(got) != text {
			t.Errorf("%q gives %q: %v", text, got, err)
		}
	}
}

func TestAMissingProgramIsNamed(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, err := content([]byte("\xfd7zXZ\x00")); err == nil || !strings.Contains(err.Error(), "unpack it with xz -d") {
		t.Error(err)
	}
}
