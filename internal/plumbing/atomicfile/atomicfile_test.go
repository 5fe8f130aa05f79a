//go:build unix

package atomicfile_test

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/ngarp/ngarp/internal/plumbing/atomicfile"
)

var (
	private = atomicfile.Kind{Mode: atomicfile.Private, Recognize: func(io.Reader) error { return nil }}
	public  = atomicfile.Kind{Mode: 0o644, Recognize: private.Recognize}
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect(t *testing.T, path, content string, mode fs.FileMode) {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	info, err := os.Lstat(path)
	must(t, err)
	if string(data) != content || info.Mode() != mode {
		t.Errorf("got %q with mode %v, want %q with %v", data, info.Mode(), content, mode)
	}
}

func TestAFileIsReplacedNotRewritten(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "out")
	must(t, private.Write(path, []byte("old")))
	expect(t, path, "old", 0o600)
	reader, err := os.Open(path)
	must(t, err)
	defer reader.Close()

	defer syscall.Umask(syscall.Umask(0o077))
	must(t, public.Write(path, []byte("new")))
	expect(t, path, "new", 0o644)
	if seen, err := io.ReadAll(reader); string(seen) != "old" {
		t.Errorf("a reader of the old file saw %q, %v", seen, err)
	}
	if entries, err := os.ReadDir(folder); len(entries) != 1 {
		t.Errorf("the folder holds %v, %v", entries, err)
	}
}

func TestALinkIsFollowed(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	must(t, os.WriteFile(target, []byte("old"), 0o644))
	must(t, os.Symlink(target, link))
	must(t, private.Write(link, []byte("new")))
	expect(t, target, "new", 0o600)
}

func TestAPipeIsWrittenTo(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	defer reader.Close()
	must(t, private.Write(path, []byte("data")))
	if got, err := io.ReadAll(reader); string(got) != "data" {
		t.Errorf("the pipe gave %q, %v", got, err)
	}
}

func TestAnErrorNamesOnlyTheCallersPath(t *testing.T) {
	path := filepath.Join(t.TempDir(), "missing", "out")
	err := private.Write(path, nil)
	if !errors.Is(err, fs.ErrNotExist) || err.Error() != path+": "+syscall.ENOENT.Error() {
		t.Errorf("got %v", err)
	}
}
