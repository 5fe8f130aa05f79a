//go:build unix

package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

const (
	doNotWait = syscall.O_NONBLOCK
	canLock   = true
	// mostLinks is MAXSYMLINKS.
	mostLinks = 32
)

// Find returns the place that a path leads to. The file need not exist.
func Find(path string) (*Place, error) {
	if path == "" {
		return nil, syscall.ENOENT
	}
	if !filepath.IsAbs(path) {
		// Unlike os.Getwd, this gives a path with no links.
		current, err := syscall.Getwd()
		if err != nil {
			return nil, err
		}
		path = current + "/" + path
	}
	w := walk{folder: "/", safe: "/"}
	name, err := w.resolve(path)
	if err != nil {
		return nil, err
	}
	if w.isInOwnDescriptors() {
		return &Place{Name: filepath.Join(w.folder, name)}, nil
	}
	folder, err := w.open()
	if err != nil {
		return nil, err
	}
	return &Place{Folder: folder, Name: name, isSafe: w.folder == w.safe}, nil
}

// walk is how far a path has been followed.
type walk struct {
	// folder is a path with no links. safe is its longest start that no other user can change.
	folder, safe string
}

// resolve goes to the folder of a path's file, and returns the file's name there.
func (w *walk) resolve(path string) (string, error) {
	names := strings.Split(path, "/")
	for links := 0; len(names) > 0; {
		name := names[0]
		names = names[1:]
		isLast, next := len(names) == 0, filepath.Join(w.folder, name)
		if name == "" || name == "." || name == ".." {
			w.goBackTo(next)
			continue
		}
		if isLast && w.isInOwnDescriptors() {
			return name, nil
		}
		info, err := os.Lstat(next)
		isLink := err == nil && info.Mode().Type() == fs.ModeSymlink
		switch {
		case isLast && !isLink:
			return name, nil
		case err != nil:
			return "", err
		case info.IsDir():
			w.enter(next, info)
			continue
		case !isLink:
			return "", syscall.ENOTDIR
		case w.folder != w.safe || checkOwner(info) != nil:
			return "", fmt.Errorf("another user may have put the symbolic link %s there, so it is not followed", next)
		case links == mostLinks:
			return "", syscall.ELOOP
		}
		target, err := os.Readlink(next)
		if err != nil {
			return "", err
		}
		if filepath.IsAbs(target) {
			w.goBackTo("/")
		}
		names = append(strings.Split(target, "/"), names...)
		links++
	}
	return "", errFolder
}

func (w *walk) enter(folder string, info fs.FileInfo) {
	// In a sticky folder, such as /tmp, others cannot move what is not theirs.
	const byGroupOrOthers = 0o022
	othersCanMove := info.Mode()&byGroupOrOthers != 0 && info.Mode()&fs.ModeSticky == 0
	if w.folder == w.safe && isTrusted(info) && !othersCanMove {
		w.safe = folder
	}
	w.folder = folder
}

func (w *walk) goBackTo(folder string) {
	w.folder = folder
	if len(folder) < len(w.safe) {
		w.safe = folder
	}
}

// isInOwnDescriptors reports whether the folder is the one that /dev/stdout leads to.
// What is in it was chosen by whoever started the process, and may have no path.
func (w *walk) isInOwnDescriptors() bool {
	return w.folder == "/dev/fd" || w.folder == "/proc/"+strconv.Itoa(os.Getpid())+"/fd"
}

// open opens the folder. Past the safe part it goes by descriptor, one name at a time,
// since another user may have put a link there after the path was resolved.
func (w *walk) open() (*os.Root, error) {
	folder, err := os.OpenRoot(w.safe)
	if err != nil {
		return nil, err
	}
	for name := range strings.FieldsFuncSeq(w.folder[len(w.safe):], func(r rune) bool { return r == '/' }) {
		parent := folder
		folder, err = openFolder(parent, name)
		_ = parent.Close() // It was only read.
		if err != nil {
			return nil, err
		}
	}
	return folder, nil
}

func openFolder(parent *os.Root, name string) (*os.Root, error) {
	// With the dot, the name must be a folder. A pipe would make the call wait.
	folder, err := parent.OpenRoot(name + "/.")
	if err != nil {
		return nil, err
	}
	opened, openedErr := folder.Stat(".")
	named, namedErr := parent.Lstat(name)
	if openedErr != nil || namedErr != nil || !os.SameFile(opened, named) {
		_ = folder.Close() // It was only read.
		return nil, errChanged
	}
	return folder, nil
}

func isTrusted(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && (stat.Uid == 0 || int(stat.Uid) == os.Geteuid())
}

func isWritableByAll(info fs.FileInfo) bool {
	const byOthers = 0o002
	return info.Mode()&byOthers != 0
}

// checkOwner refuses what another user owns, and a hard link, which anyone may have made.
func checkOwner(info fs.FileInfo) error {
	if !isTrusted(info) {
		return errors.New("it belongs to another user, and is left as it is")
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && stat.Nlink > 1 {
		return errors.New("it is a hard link to a file with another name, and is left as it is")
	}
	return nil
}

// Lock takes a file's flock(2) until the file is closed, or fails with [ErrLocked].
// On a file system that has no locks it succeeds.
func Lock(file *os.File) error {
	if errors.Is(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), syscall.EWOULDBLOCK) {
		return ErrLocked
	}
	return nil
}
