package capture

import (
	"archive/tar"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
)

const tarBlock = 512

// claimedSize adds up the sizes in the headers at the start of an archive.
func claimedSize(head []byte) (total int64) {
	reader := tar.NewReader(bytes.NewReader(head))
	for {
		header, err := reader.Next()
		if err != nil {
			return total
		}
		total += min(header.Size, 1<<50)
	}
}

// addArchive adds the members of a tar archive, which stay in its bytes. cut is
// set if the archive is already known to be cut short.
func (r *Recording) addArchive(name string, data []byte, cut error) error {
	members := map[slot]member{}
	position := bytes.NewReader(data)
	reader := tar.NewReader(position)
	end := 0
	var (
		broken error
		others []*File
	)
	for count := 0; ; count++ {
		if count > mostArchiveMembers {
			return fmt.Errorf("%s: %w", name, pastLimit(mostArchiveMembers, "members"))
		}
		header, err := reader.Next()
		if err != nil {
			// archive/tar takes an archive that stops between two members for whole.
			switch {
			case !errors.Is(err, io.EOF):
				broken = fmt.Errorf("%s: offset %d: the archive is cut or corrupt: %w", name, min(end, len(data)), err)
			case len(data) < end+tarBlock:
				broken = fmt.Errorf("%s: offset %d: %w: the archive has no end mark", name, len(data), errCut)
			case !isPadding(data[end:]):
				return fmt.Errorf("%s: offset %d: more follows the end of the archive, as when two captures are joined; give each as a file of its own", name, end)
			}
			break
		}
		start := len(data) - position.Len()
		content := data[start : start+int(min(header.Size, int64(position.Len())))]
		end = start + (len(content)+tarBlock-1)&^(tarBlock-1)

		s := slotOf(path.Base(header.Name))
		if header.Typeflag == tar.TypeDir {
			continue
		}
		m := member{name: name + ": " + header.Name, read: func() ([]byte, error) { return r.unpackMember(content, header, s.kind) }}
		if s.kind == unknown {
			others = append(others, &File{Kind: StockText, Name: m.name, data: content, load: func() ([]byte, error) {
				return r.unpackMember(content, header, StockText)
			}})
			continue
		}
		if other, twice := members[s]; twice {
			return fmt.Errorf("%s and %s are both %s; an archive holds one router", other.name, header.Name, kinds[s.kind].prose)
		}
		members[s] = m
	}
	if cut != nil {
		broken = cut
	}
	// Texts have no fixed names, so an archive with no dump is searched for them as a folder is.
	onlyText := !hasDump(members)
	others = slices.DeleteFunc(others, func(f *File) bool { return !onlyText || !kindInside(f.data).isSavedText() })
	if broken != nil {
		if len(members)+len(others) == 0 {
			return broken
		}
		r.faults = append(slices.Clip(r.faults), broken)
	}
	return r.addMembers(name, members, others)
}

func (r *Recording) unpackMember(content []byte, header *tar.Header, kind Kind) ([]byte, error) {
	switch most := r.allowanceFor(kind); {
	case header.Typeflag != tar.TypeReg:
		return nil, errors.New("the member is not a plain file")
	case isGzip(content):
		return r.unpacked(content, kind)
	case int64(len(content)) > most.bytes && errors.Is(most.exceeded, errPastLimit): // The archive was already counted as input.
		return nil, most.exceeded
	case int64(len(content)) < header.Size:
		return content, fmt.Errorf("offset %d: %w: the archive gives it %d bytes", len(content), errCut, header.Size)
	}
	return content, nil
}

// Contents is what goes into a capture.
type Contents struct {
	Meta Meta
	// Files has all but the metadata, and the routes of the FIBs above 0.
	Files     map[Kind][]byte
	otherFIBs map[uint16][]byte
}

// Pack returns the capture file. The same contents give the same bytes.
func (c Contents) Pack() ([]byte, error) {
	files := map[slot][]byte{}
	for kind, data := range c.Files {
		files[slot{kind: kind}] = data
	}
	for fib, data := range c.otherFIBs {
		files[slot{Routes, fib}] = data
	}
	c.Meta.FormatVersion, c.Meta.ABI, c.Meta.Members = FormatVersion, c.detectABI(), map[string]int64{}
	for s, data := range files {
		c.Meta.Members[s.file()] = int64(len(data))
	}
	meta, err := json.MarshalIndent(c.Meta, "", "  ")
	if err != nil {
		return nil, err
	}
	files[slot{kind: Metadata}] = append(meta, '\n')

	var packed bytes.Buffer
	z, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // The level is valid.
	archive := tar.NewWriter(z)
	for _, s := range sorting.Sorted(maps.Keys(files), compareSlots) {
		header := tar.Header{Name: s.file(), Mode: 0o600, Size: int64(len(files[s])), ModTime: time.Unix(c.Meta.Unix, 0)}
		if err := archive.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(files[s]); err != nil {
			return nil, err
		}
	}
	err = errors.Join(archive.Close(), z.Close())
	return packed.Bytes(), err
}
