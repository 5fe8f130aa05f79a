package watchlog

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/ngarp/ngarp/internal/plumbing/safefile"
)

// fileMode keeps a new log from other users, since it says who had which address.
const fileMode = 0o640

var errNoLog = errors.New("it holds something else than a log of watch, and is left as it is")

// Open opens a log for appending, and makes it if there is none. It refuses a file that
// is no log, one that another user controls, and one that another File is writing.
func Open(path string, warn func(string)) (*File, error) {
	f := &File{path: path, warn: warn}
	err := f.explain(f.claimName())
	if err == nil {
		err = f.Reopen()
	}
	if err != nil {
		f.releaseName()
		return nil, err
	}
	return f, nil
}

// claimName keeps a second writer out while the log is rotated. The file that then
// has the name is not locked until [File.Reopen].
func (f *File) claimName() error {
	place, err := safefile.Find(f.path)
	if err != nil {
		return err
	}
	f.release = place.Close
	info, err := place.Stat()
	exists := err == nil
	if exists && !info.Mode().IsRegular() {
		return nil
	}
	if !exists && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	release, err := place.Claim()
	if exists && errors.Is(err, fs.ErrPermission) {
		return nil // A user may be given a log in a folder that is not theirs. The file's own lock must do.
	}
	if err != nil {
		return err
	}
	f.release = func() {
		release()
		place.Close()
	}
	return nil
}

func (f *File) releaseName() {
	if f.release != nil {
		f.release()
		f.release = nil
	}
}

// Reopen switches to the file that has the log's name now. If that cannot be opened,
// the lines go on to the old one.
func (f *File) Reopen() error { return f.explain(f.reopen()) }

func (f *File) explain(err error) error {
	if errors.Is(err, safefile.ErrLocked) {
		return fmt.Errorf("%s: another ngarp watch is writing this log", f.path)
	}
	return safefile.Explain(f.path, err)
}

func (f *File) reopen() error {
	place, err := safefile.Find(f.path)
	if err != nil {
		return err
	}
	defer place.Close()
	file, err := place.OpenOrCreate(os.O_WRONLY|os.O_APPEND, fileMode)
	if err != nil {
		return err
	}
	info, err := file.Stat()
	// With no rotation the old descriptor stays, because it holds the lock.
	if err != nil || os.SameFile(info, f.opened) {
		file.Close()
		return err
	}
	isCut := false
	if info.Mode().IsRegular() {
		isCut, err = lockAndCheck(place, file, info)
	}
	if err != nil {
		file.Close()
		return err
	}
	if f.disk != nil {
		_ = f.disk.Close() // A failure to write has been reported already.
	}
	f.disk, f.opened, f.written = file, info, 0
	if isCut {
		f.warn(f.path + " ends in a cut line, as after a crash or a full disk; that line is lost")
		f.waiting = append([]byte("\n"), f.waiting...)
	}
	return nil
}

// lockAndCheck refuses a file that is locked or holds anything but a log, and reports whether its last line lacks its end.
func lockAndCheck(place *safefile.Place, file *os.File, info fs.FileInfo) (isCut bool, err error) {
	if err := safefile.Lock(file); err != nil || info.Size() == 0 {
		return false, err
	}
	content, err := place.Open(os.O_RDONLY)
	if err != nil {
		return false, err
	}
	defer content.Close()
	if now, err := content.Stat(); err != nil || !os.SameFile(now, info) {
		return false, errNoLog
	}
	head, err := headAfterZeros(content)
	if err != nil {
		return false, err
	}
	if !mayAppendTo(head) {
		return false, errNoLog
	}
	last := []byte{0}
	_, err = content.ReadAt(last, info.Size()-1)
	return last[0] != '\n', err
}

// headAfterZeros returns the start of a file, past the zeros that a crash can leave
// where the first lines were meant to be. A disk image starts with zeros too.
func headAfterZeros(content io.ReaderAt) ([]byte, error) {
	buffer := make([]byte, 2*HeadSize)
	for at := int64(0); at < mostWaiting; at += HeadSize {
		n, err := content.ReadAt(buffer, at)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		if head := bytes.TrimLeft(buffer[:n], "\x00"); len(head) >= HeadSize || n < len(buffer) {
			return head, nil
		}
	}
	return nil, errNoLog
}

// mayAppendTo is stricter than [Recognize], because the logs of other programs also
// start with newsyslog's note, or with a time in JSON.
func mayAppendTo(head []byte) bool {
	hasOtherText := false
	for line := range bytes.Lines(head) {
		line = trimLine(bytes.Trim(line, "\x00"))
		startsAsRecord := bytes.HasPrefix(line, []byte(timeKey))
		switch {
		case bytes.HasPrefix([]byte(timeKey), line), isFromNewsyslog(line):
		case bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"time"`)) && bytes.Contains(line, []byte(`"event"`)):
			return true
		case startsAsRecord && len(line) < kindAt: // The line was cut before its kind.
		default:
			hasOtherText = true
		}
	}
	return !hasOtherText
}
