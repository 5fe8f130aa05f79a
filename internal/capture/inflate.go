package capture

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

// DefaultLimit is the most input that is read, after decompression.
const DefaultLimit = 1 << 30

// ErrTooLarge says that the input is past the limit.
var ErrTooLarge = errors.New("the input is larger than the limit")

// errCut marks data that is whole as far as it goes.
var errCut = errors.New("the file is cut short")

func tooLarge(limit int64) error { return fmt.Errorf("%w of %d bytes", ErrTooLarge, limit) }

// inflateHead returns the start of a gzip file's content, as far as it can.
func inflateHead(packed []byte) ([]byte, error) {
	z, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(z, headSize))
}

// inflate decompresses into one buffer of the right size, since growing one
// would double the memory. If the file is only cut, it returns the part that it
// has, with errCut. After any other fault no byte can be trusted.
func inflate(packed []byte, limit int64) ([]byte, error) {
	// The trailer states the size. It is believed only within a ratio that real
	// dumps keep to; else the content is counted first, in no memory at all.
	const believableRatio = 100
	size := int64(le.Uint32(packed[max(len(packed), 4)-4:]))
	if size <= limit && size <= believableRatio*int64(len(packed)) {
		data := make([]byte, size)
		if total, err := unpack(packed, data, size); err == nil && total == size {
			return data, nil
		}
	}
	size, err := unpack(packed, nil, limit)
	switch {
	case size > limit:
		return nil, tooLarge(limit)
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = fmt.Errorf("offset %d: %w: its gzip stream has no end", len(packed), errCut)
	case err != nil:
		return nil, fmt.Errorf("the compressed data is corrupt, within its first %d bytes of content: %w", size, err)
	}
	data := make([]byte, size)
	_, _ = unpack(packed, data, size) // as above
	return data, err
}

// unpack fills data, and returns the size of the content, counting to just past limit.
func unpack(packed, data []byte, limit int64) (int64, error) {
	z, err := gzip.NewReader(bytes.NewReader(packed))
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
