// Package safefile finds and opens a file for writing, so that no other user can
// choose which file that is. It trusts only root and the user who runs the program.
//
// A symbolic link is followed only if nobody else can have made or moved it. A file
// is opened only if it is a trusted user's and has one name. A folder of another
// user may be written in, as when sudo is run in a home folder, but it is entered by
// descriptor and no link in it is followed.
//
// On Windows and WASI, which have no such owners, every link is followed and nothing is locked.
package safefile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
)

var (
	// ErrLocked says that another process holds a lock.
	ErrLocked = errors.New("another process has locked it")

	errChanged = errors.New("it was replaced while it was being opened")
	errFolder  = errors.New("is a directory")
)

// Place is a name in an open folder. It stays in that folder whatever becomes of the path.
type Place struct {
	// Folder is nil if Name is the whole path of something that the process was
	// started with, such as /dev/stdout.
	Folder *os.Root
	Name   string
	// isSafe says that no other user can move a trusted user's file into or out of the place.
	isSafe bool
}

// Close closes the folder. The files that were opened in it stay open.
func (p *Place) Close() {
	if p.Folder != nil {
		_ = p.Folder.Close() // Nothing is written through it.
	}
}

// Stat describes what is at the place, and fails if that must not be written to.
func (p *Place) Stat() (fs.FileInfo, error) {
	if p.Folder == nil {
		return os.Stat(p.Name)
	}
	info, err := p.Folder.Lstat(p.Name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, errFolder
	case info.Mode().Type() == fs.ModeSymlink:
		return nil, errChanged
	case info.Mode().Type() == fs.ModeDevice:
		return nil, errors.New("it is a disk, and is left as it is")
	}
	if err := checkOwner(info); err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() && !p.isSafe {
		return nil, errors.New("it is no plain file, and another user may have put it there")
	}
	return info, nil
}

// Open opens the file that is at the place. The flags must not create or truncate.
func (p *Place) Open(flag int) (*os.File, error) {
	if p.Folder == nil {
		return os.OpenFile(p.Name, flag, 0)
	}
	info, err := p.Stat()
	if err != nil {
		return nil, err
	}
	if info.Mode().IsRegular() {
		if flag&(os.O_WRONLY|os.O_RDWR) != 0 && isWritableByAll(info) {
			return nil, errors.New("every user can write to it, so it is left as it is")
		}
		flag |= doNotWait // A pipe that took the file's place would make the call wait.
	}
	file, err := p.Folder.OpenFile(p.Name, flag, 0)
	if err != nil {
		return nil, err
	}
	if err := p.confirm(file); err != nil {
		file.Close()
		return nil, err
	}
	return file, nil
}

// OpenOrCreate is [Place.Open], but makes the file if there is none.
func (p *Place) OpenOrCreate(flag int, mode fs.FileMode) (*os.File, error) {
	if p.Folder == nil {
		return p.Open(flag)
	}
	if !p.isSafe {
		const ownerOnly = 0o700
		mode &= ownerOnly // On FreeBSD a new file gets the group of its folder, which another user chose.
	}
	file, err := p.Folder.OpenFile(p.Name, flag|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return p.Open(flag)
	}
	return file, err
}

// confirm fails unless an open file is the one at the place, and may be written to.
// Owner and names are judged after the open, so that a swap before it cannot pass.
func (p *Place) confirm(file *os.File) error {
	opened, err := file.Stat()
	if err != nil {
		return err
	}
	named, err := p.Stat()
	if err == nil && !os.SameFile(opened, named) {
		return errChanged
	}
	return err
}

// Claim locks the name itself, whichever file has it now or later, by means of an empty
// file beside it. It fails with [ErrLocked]. The place must stay open until the release.
func (p *Place) Claim() (release func(), err error) {
	if p.Folder == nil || !canLock {
		return func() {}, nil
	}
	beside := &Place{Folder: p.Folder, Name: "." + p.Name + ".lock", isSafe: p.isSafe}
	file, err := beside.OpenOrCreate(os.O_RDONLY, 0o600)
	if err != nil {
		return nil, Explain(beside.Name, err)
	}
	err = Lock(file)
	if err == nil {
		err = beside.confirm(file) // The last holder may have removed this file just now.
	}
	if err != nil {
		file.Close()
		return nil, err
	}
	return func() {
		_ = p.Folder.Remove(beside.Name) // One that stays is used again.
		file.Close()
	}, nil
}

// Explain starts an error with the path that the user gave, in place of a name that the user never saw.
func Explain(path string, err error) error {
	if err == nil {
		return nil
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
