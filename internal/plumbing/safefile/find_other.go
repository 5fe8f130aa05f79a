//go:build !unix

package safefile

import (
	"io/fs"
	"os"
	"path/filepath"
)

const (
	doNotWait = 0
	canLock   = false
)

// Find returns the place that a path leads to. The file need not exist.
func Find(path string) (*Place, error) {
	// A device such as NUL is in no folder.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return &Place{Name: path}, nil
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	folder, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	return &Place{Folder: folder, Name: filepath.Base(path), isSafe: true}, nil
}

func isWritableByAll(fs.FileInfo) bool { return false }

func checkOwner(fs.FileInfo) error { return nil }

// Lock does nothing on this system.
func Lock(*os.File) error { return nil }
