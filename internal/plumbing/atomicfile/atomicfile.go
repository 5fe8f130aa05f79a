// Package atomicfile replaces a file whole or not at all, so that neither a reader
// nor a crash ever finds half of one. The commands write their output files with it.
//
// Beyond writing a temporary file and renaming it, the package writes through to
// devices and pipes, holds off interrupts, and builds for Windows and WASI too.
package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
)

// private is the mode that [os.CreateTemp] gives a file.
const private fs.FileMode = 0o600

// Write puts data at path, readable by its owner alone. A device or a pipe is
// written to, and a symbolic link is followed.
func Write(path string, data []byte) error { return WriteMode(path, data, private) }

// WriteMode is [Write] for a file with other permissions, such as 0o644 for one
// that another user's program must read. The file gets exactly that mode, whatever
// the umask and whatever mode it had before. A device or a pipe keeps its own.
func WriteMode(path string, data []byte, mode fs.FileMode) error {
	err := write(path, data, mode)
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err // The path in this error is the temporary file's, which the user never named.
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func write(path string, data []byte, mode fs.FileMode) error {
	// A rename would put a plain file in the place of a device such as /dev/stdout.
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, mode)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// Interrupts are ignored during the write. It is short, and ending in the middle
	// of it would leave the temporary file behind.
	held := make(chan os.Signal, 1)
	signal.Notify(held, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(held)

	// The temporary file is in the same folder, as a rename cannot cross file systems.
	file, err := os.CreateTemp(filepath.Dir(path), ".ngarp-*.tmp")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	// Some file systems refuse every change of mode, so none is made without need.
	if err == nil && mode != private {
		err = file.Chmod(mode)
	}
	if err == nil {
		err = file.Sync()
	}
	err = cmp.Or(err, file.Close())
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // The earlier error is the one that explains the failure.
	}
	return err
}
