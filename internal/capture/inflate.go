package capture

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/gzip"
)

// errCut says that a file ends early, and that the bytes before the cut can be used.
var errCut = errors.New("the file is cut short")

// inflater reads each gzip stream of a file in turn. Unlike [gzip.Reader], it
// accepts the zeros with which tape-style tools fill the last block.
type inflater struct {
	packed []byte
	rest   *bytes.Reader
	stream gzip.Reader
}

func newInflater(packed []byte) (*inflater, error) {
	z := &inflater{packed: packed, rest: bytes.NewReader(packed)}
	return z, z.nextStream()
}

func (z *inflater) nextStream() error {
	err := z.stream.Reset(z.rest)
	z.stream.Multistream(false)
	return err
}

func (z *inflater) Read(p []byte) (int, error) {
	for {
		n, err := z.stream.Read(p)
		if !errors.Is(err, io.EOF) || isPadding(z.packed[len(z.packed)-z.rest.Len():]) {
			return n, err
		}
		if err := z.nextStream(); err != nil || n > 0 {
			return n, err
		}
	}
}

func isPadding(data []byte) bool { return len(bytes.TrimLeft(data, "\x00")) == 0 }

// inflateHead returns the start of a gzip file's content, as far as it can.
func inflateHead(packed []byte) ([]byte, error) {
	z, err := newInflater(packed)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(z, headSize))
}

// inflate decompresses into one buffer of the right size, since growing one
// would double the memory. If the file is only cut, it returns the part that it
// has, with errCut. After any other fault no byte can be trusted.
func inflate(packed []byte, most allowance) ([]byte, error) {
	limit := most.bytes
	// The trailer states the size. A damaged one could make the buffer huge, so past the
	// compression ratio of real dumps the content is counted first, with no buffer.
	const highestRatio = 100
	size := int64(le.Uint32(packed[max(len(packed), 4)-4:]))
	if size <= limit && size <= highestRatio*int64(len(packed)) {
		data := make([]byte, size)
		if total, err := unpack(packed, data, size); err == nil && total == size {
			return data, nil
		}
	}
	size, err := unpack(packed, nil, limit)
	switch {
	case size > limit:
		return nil, most.exceeded
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = fmt.Errorf("offset %d: %w: its gzip stream has no end", len(packed), errCut)
	case err != nil:
		return nil, fmt.Errorf("the compressed data is corrupt, within its first %d bytes of content: %w", size, err)
	}
	data := make([]byte, size)
	_, _ = unpack(packed, data, size) // The count above has already met any fault.
	return data, err
}

// unpack fills data, and returns the size of the content, counting to just past limit.
func unpack(packed, data []byte, limit int64) (int64, error) {
	z, err := newInflater(packed)
	if err != nil {
		return 0, err
	}
	filled, err := io.ReadFull(z, data)
	if err != nil {
		return int64(filled), err
	}
	rest, err := io.CopyN(io.Discard, z, limit-int64(filled)+1)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return int64(filled) + rest, err
}
