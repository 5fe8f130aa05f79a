package capture

import (
	"errors"
	"fmt"

	"github.com/ngarp/ngarp/internal/capture/stocktext"
	"github.com/ngarp/ngarp/internal/netgraph/ngctl"
	"github.com/ngarp/ngarp/internal/netgraph/ngrecord"
	"github.com/ngarp/ngarp/internal/plumbing/textfile"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/parse"
)

// Contents returns the recording for packing. It refuses a damaged one, which
// in a new capture would look whole.
func (r *Recording) Contents() (Contents, error) {
	c := Contents{Meta: r.meta, Files: map[Kind][]byte{}, otherFIBs: map[uint16][]byte{}}
	c.Meta.Assembled = !r.wasReadTogether()
	faults := r.Faults()
	if _, err := r.savedTexts(); err != nil {
		return c, err
	}
	for _, f := range r.Files() {
		if f.Kind == Metadata {
			continue
		}
		faults = append(faults, r.Verify(f))
		data, err := f.Bytes() // Verify has reported any other fault.
		if errors.Is(err, errNotKept) {
			return c, err
		}
		if f.Kind.isSavedText() {
			// A rule between two texts keeps the first one's last table from running on into the second.
			if before := c.Files[f.Kind]; before != nil {
				c.Files[f.Kind] = append(before, "---\n"...)
			}
			data = append(append(c.Files[f.Kind], textfile.Normalize(data)...), '\n')
		}
		if f.FIB != 0 {
			c.otherFIBs[f.FIB] = data
		} else {
			c.Files[f.Kind] = data
		}
	}
	if len(c.Files) == 0 {
		faults = append(faults, r.Lacks("a dump"))
	}
	return c, errors.Join(faults...)
}

// Verify decodes a whole file, and returns what is wrong with it.
func (r *Recording) Verify(f *File) error {
	data, unread := f.Bytes()
	if f.Kind.isSavedText() {
		text := f.savedText()
		unread = text.verify()
		if !text.Has(stocktext.Ngctl) {
			return unread
		}
		data = text.Ngctl
	}
	if err := verify(f.Kind, data, r.ABI); err != nil && (unread == nil || len(data) > 0) {
		return errors.Join(unread, fmt.Errorf("%s: %w", f.Name, err))
	}
	return unread
}

func verify(kind Kind, data []byte, abi parse.ABI) error {
	switch {
	case kind == Links:
		_, err := parseLinks(data)
		return err
	case kind.isSavedText():
		_, err := ngctl.Parse(data)
		return err
	case kind == NetlinkNeighbors:
		dump := source.Dump{Data: data, Netlink: true, Saved: true}
		return errors.Unwrap(dump.Each(func(*parse.Neighbor) {}))
	case kind == Netgraph:
		_, err := ngrecord.FromRecording(data)
		return err
	case kind.Encoding() == RoutingEncoding:
		s := parse.NewScanner(data, abi)
		for s.Next() {
			continue
		}
		return s.Err()
	case kind.Encoding() == NetlinkEncoding:
		return verifyNetlink(data)
	}
	return nil
}

// verifyNetlink also checks that each dump among some messages was closed, and without an error.
func verifyNetlink(data []byte) error {
	open := false
	s := parse.NewNetlinkScanner(data)
	for s.Next() {
		if open && s.Errno() != 0 {
			return &parse.Error{Offset: s.Offset(), Err: fmt.Errorf("the kernel ended the dump with error %d", s.Errno())}
		}
		open = s.Type() != parse.NetlinkDone && (open || isPartOfDump(s.Bytes()))
	}
	if s.Err() == nil && open {
		return &parse.Error{Offset: len(data), Err: errors.New("the dump has no end: the kernel's closing NLMSG_DONE is missing, so entries may be too")}
	}
	return s.Err()
}
