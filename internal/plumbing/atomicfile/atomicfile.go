// Package atomicfile replaces a file whole or not at all, so that neither a reader
// nor a crash ever finds half of one. The commands write their output files with it.
//
// Beyond writing a temporary file and renaming it, the package spares a file of another
// kind, writes through to devices and pipes, and holds off interrupts. Package safefile
// decides which links are followed and whose files may be touched.
package atomicfile

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/ngarp/ngarp/internal/plumbing/safefile"
)

// Private is the mode of a file that only its owner can read.
const Private fs.FileMode = 0o600

// Kind is a kind of output file.
type Kind struct {
	// Mode is what the file gets, whatever the umask and whatever mode it had before.
	// A device or a pipe keeps its own.
	Mode fs.FileMode
	// Recognize returns why some content, which is not empty, must not be replaced.
	Recognize func(content io.Reader) error
}

// Check returns the refusal that [Kind.Write] would, so that it can come before any work.
func (k Kind) Check(path string) error {
	place, err := safefile.Find(path)
	if err == nil {
		defer place.Close()
		_, err = k.inspect(place)
	}
	return safefile.Explain(path, err)
}

// Write puts data at path, where there must be nothing, an empty file or a file of
// this kind. A device or a pipe is written to.
func (k Kind) Write(path string, data []byte) error {
	return safefile.Explain(path, k.write(path, data))
}

func (k Kind) write(path string, data []byte) error {
	place, err := safefile.Find(path)
	if err != nil {
		return err
	}
	defer place.Close()
	isStream, err := k.inspect(place)
	if err != nil {
		return err
	}
	if !isStream {
		return k.replace(place, data)
	}
	file, err := place.Open(os.O_WRONLY | os.O_APPEND)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}

// inspect refuses what must be spared, and reports whether the place is written to and not replaced.
func (k Kind) inspect(place *safefile.Place) (isStream bool, err error) {
	info, err := place.Stat()
	switch {
	case errors.Is(err, fs.ErrNotExist) && place.Folder != nil:
		return false, nil
	case err != nil:
		return false, err
	case !info.Mode().IsRegular():
		return true, nil
	}
	isStream = place.Folder == nil
	if info.Size() == 0 {
		return isStream, nil
	}
	file, err := place.Open(os.O_RDONLY)
	if err != nil {
		return false, err
	}
	defer file.Close()
	return isStream, k.Recognize(file)
}

func (k Kind) replace(place *safefile.Place, data []byte) error {
	// Interrupts are ignored during the write. It is short, and ending in the middle
	// of it would leave the temporary file behind.
	held := make(chan os.Signal, 1)
	signal.Notify(held, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(held)

	// The temporary file is in the same folder, as a rename cannot cross file systems.
	temporary := ".ngarp-" + strconv.FormatUint(rand.Uint64(), 36) + ".tmp"
	file, err := place.Folder.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, Private)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	// Some file systems refuse every change of mode, so none is made without need.
	if err == nil && k.Mode != Private {
		err = file.Chmod(k.Mode)
	}
	if err == nil {
		err = file.Sync()
	}
	err = cmp.Or(err, file.Close())
	if err == nil {
		err = place.Folder.Rename(temporary, place.Name)
	}
	if err != nil {
		_ = place.Folder.Remove(temporary) // The earlier error is the one that explains the failure.
	}
	return err
}
