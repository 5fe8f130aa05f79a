package capture

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// AddPath adds a folder of dumps, or a file that [Recording.AddBytes] takes.
func (r *Recording) AddPath(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, cause(err))
	}
	if info.IsDir() {
		return r.addFolder(path)
	}
	return withFile(path, func(file io.Reader) error { return r.AddReader(path, file) })
}

func withFile(path string, read func(io.Reader) error) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("%s: %w", path, cause(err))
	}
	defer file.Close()
	return read(file)
}

// peeked is a stream whose start was looked at, and is still to be read.
type peeked struct {
	*bufio.Reader
	size int64
}

// peek returns the start of a stream, and the whole stream again.
func peek(name string, stream io.Reader) (whole peeked, head []byte, err error) {
	// Twice the head is read, so that it is still whole if compression made it larger.
	whole, again := stream.(peeked)
	if !again {
		whole = peeked{bufio.NewReaderSize(stream, 2*headSize), sizeOf(stream)}
	}
	if head, err = whole.Peek(2 * headSize); err != nil && !errors.Is(err, io.EOF) {
		return whole, nil, fmt.Errorf("%s: %w", name, cause(err))
	}
	return whole, head, nil
}

// AddReader adds a stream. It reads little of one that is no dump.
func (r *Recording) AddReader(name string, stream io.Reader) error {
	whole, head, err := peek(name, stream)
	if err != nil {
		return err
	}
	if _, err := r.classify(name, head); err != nil {
		return err
	}
	data, err := r.readAll(whole, whole.size)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return r.AddBytes(name, data)
}

func (r *Recording) addFolder(folder string) error {
	r.names = append(slices.Clip(r.names), folder)
	entries, err := os.ReadDir(folder)
	if err != nil {
		return fmt.Errorf("%s: %w", folder, cause(err))
	}
	members := map[slot]member{}
	for _, entry := range entries {
		s, path := slotOf(entry.Name()), filepath.Join(folder, entry.Name())
		if s.kind == unknown {
			continue
		}
		if other, both := members[s]; both {
			return fmt.Errorf("%s and %s are both %s; remove one", other.name, path, kinds[s.kind].prose)
		}
		members[s] = member{path, func() ([]byte, error) { return r.readFile(path) }}
	}
	return r.addMembers(folder, members)
}

func (r *Recording) readFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, cause(err)
	}
	defer file.Close()
	data, err := r.readAll(file, sizeOf(file))
	if err != nil {
		return nil, err
	}
	return r.unpacked(data)
}

// sizeOf returns the size of a regular file, and 0 for any other stream.
func sizeOf(stream io.Reader) int64 {
	if file, ok := stream.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size()
		}
	}
	return 0
}

func (r *Recording) readAll(stream io.Reader, size int64) ([]byte, error) {
	left := r.limit() - r.used
	if size > left {
		return nil, tooLarge(r.limit())
	}
	data := make([]byte, size)
	filled, err := io.ReadFull(stream, data)
	if errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF) {
		return data[:filled], nil
	}
	var rest []byte
	if err == nil {
		rest, err = io.ReadAll(io.LimitReader(stream, left-size+1))
	}
	switch {
	case err != nil:
		return nil, cause(err)
	case size+int64(len(rest)) > left:
		return nil, tooLarge(r.limit())
	case size == 0:
		return rest, nil
	}
	return append(data, rest...), nil
}

// cause drops the path from an error, for a message that has it already.
func cause(err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		return pathError.Err
	}
	return err
}
