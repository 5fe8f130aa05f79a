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
	"strings"
)

// AddPath adds a folder of dumps, or a file that [Recording.AddBytes] takes.
func (r *Recording) AddPath(path string) error {
	if isFolder(path) {
		return r.addFolder(path)
	}
	return withFile(path, func(file io.Reader) error { return r.AddReader(path, file) })
}

// isFolder leaves it to the opening of a path to say why that cannot be read.
func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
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
	head, err = whole.Peek(2 * headSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return whole, nil, fmt.Errorf("%s: %w", name, cause(err))
	}
	return whole, head, nil
}

// AddReader adds a stream. If its start is of no known kind, the rest is not read.
func (r *Recording) AddReader(name string, stream io.Reader) error {
	whole, head, err := peek(name, stream)
	if err != nil {
		return err
	}
	kind, err := r.classify(name, head)
	if err != nil {
		return err
	}
	data, err := readAll(whole, whole.size, r.allowanceFor(kind))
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
		members[s] = member{path, func() ([]byte, error) { return r.readFile(path, s.kind) }}
	}
	var texts []*File
	if !hasDump(members) {
		// Texts have no fixed names. Beside dumps they are passed over, since they could only repeat them.
		for _, path := range textsIn(folder) {
			texts = append(texts, &File{Kind: StockText, Name: path, load: func() ([]byte, error) { return r.readFile(path, StockText) }})
		}
	}
	return r.addMembers(folder, members, texts)
}

// textsIn returns the files of a folder that hold output of the stock tools under a name of the user's choice.
func textsIn(folder string) (paths []string) {
	entries, _ := os.ReadDir(folder) // A folder that cannot be listed shows no text.
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") || slotOf(entry.Name()).kind != unknown {
			continue
		}
		// A file that cannot be read counts, so that its fault is reported.
		if kind, err := kindAt(path); err != nil || kind.isSavedText() {
			paths = append(paths, path)
		}
	}
	return paths
}

// kindAt returns the kind of a plain file's content, and unknown for anything else.
func kindAt(path string) (kind Kind, err error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return unknown, err
	}
	err = withFile(path, func(file io.Reader) error {
		_, head, err := peek(path, file)
		kind = kindInside(head)
		return err
	})
	return kind, err
}

// kindInside is [sniff] for a file that may be gzipped.
func kindInside(head []byte) Kind {
	if isGzip(head) {
		head, _ = inflateHead(head) // A fault is reported when the whole file is read.
	}
	return sniff(head)
}

func (r *Recording) readFile(path string, kind Kind) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, cause(err)
	}
	defer file.Close()
	data, err := readAll(file, sizeOf(file), r.allowanceFor(kind))
	if err != nil {
		return nil, err
	}
	return r.unpacked(data, kind)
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

func readAll(stream io.Reader, size int64, most allowance) ([]byte, error) {
	left := most.bytes
	if size > left {
		return nil, most.exceeded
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
		return nil, most.exceeded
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
