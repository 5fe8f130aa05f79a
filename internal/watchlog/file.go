package watchlog

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
)

// mostWaiting bounds the memory for lines that wait for room on the disk.
const mostWaiting = 32 << 20

// disk is the part of an [os.File] that a File writes through.
type disk interface {
	io.WriteCloser
	Sync() error
}

// File is a log that is being written. Lines that the disk does not take wait in
// memory, so that a disk which is full for a while loses nothing.
type File struct {
	path string
	warn func(string)
	disk disk
	// opened is the file behind disk, and release gives up the claim to its name.
	opened  fs.FileInfo
	release func()

	// waiting is whole lines, and the disk has taken its first written bytes.
	waiting []byte
	written int
	failure error
	// dropped says that a line was thrown away, so that no later one may follow without a new start mark.
	dropped bool
}

// Name returns the name of the log, without its folder.
func (f *File) Name() string { return filepath.Base(f.path) }

// Add queues a line for [File.Flush].
func (f *File) Add(r *Record) {
	switch {
	case r.Kind == Start && f.failure == nil:
		f.dropped = false
	case f.failure != nil && len(f.waiting) > mostWaiting && !f.dropped:
		f.dropped = true
		f.warn(fmt.Sprintf("%s: %d MiB of lines wait for the disk, and no more are kept; the log will have a gap", f.path, mostWaiting>>20))
	}
	if !f.dropped {
		f.waiting = r.AppendTo(f.waiting)
	}
}

// NeedsStart reports whether lines were thrown away, and the disk has room again.
func (f *File) NeedsStart() bool { return f.dropped && f.failure == nil }

// Flush writes what is queued. It warns once when the disk begins to fail, and once when it recovers.
func (f *File) Flush() {
	if len(f.waiting) == 0 {
		return
	}
	n, err := f.disk.Write(f.waiting[f.written:])
	// A line that was written in part is kept whole, in case the rest must go to another file.
	done := bytes.LastIndexByte(f.waiting[:f.written+n], '\n') + 1
	f.waiting, f.written = f.waiting[done:], f.written+n-done
	switch {
	case err != nil && f.failure == nil:
		f.warn(fmt.Sprintf("%v; lines wait in memory until they can be written", err))
	case err == nil && f.failure != nil:
		f.warn(f.path + " can be written again")
	}
	f.failure = err
	if len(f.waiting) == 0 {
		f.waiting = nil
	}
}

// Sync is [File.Flush], and then waits until the lines are on the disk.
func (f *File) Sync() {
	f.Flush()
	_ = f.disk.Sync() // A pipe or a terminal cannot be synced, and a failing disk fails the next write too.
}

// Close writes what is queued, and fails if any line could not be written.
func (f *File) Close() error {
	defer f.releaseName()
	f.Sync()
	if err := f.disk.Close(); f.failure == nil {
		return err
	}
	return fmt.Errorf("%w; the last %d lines are lost", f.failure, bytes.Count(f.waiting, []byte("\n")))
}
