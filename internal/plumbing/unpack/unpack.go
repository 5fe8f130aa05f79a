// Package unpack reads a stream that may be compressed in one of the four ways that newsyslog(8) has.
package unpack

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"io"

	"github.com/klauspost/compress/gzip"
)

// These are the first bytes of the formats that are unpacked in this process.
const (
	gzipMagic  = "\x1f\x8b"
	bzip2Magic = "BZh"
)

// Reader returns the content of a stream in the format of gzip(1) or bzip2(1). Any
// other stream is returned as it is; see [ByProgram] for the two other formats.
func Reader(stream io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(stream)
	magic, _ := buffered.Peek(len(bzip2Magic)) // A shorter stream is not compressed, and a fault shows at the next read.
	switch {
	case bytes.HasPrefix(magic, []byte(gzipMagic)):
		return gzip.NewReader(buffered)
	case bytes.HasPrefix(magic, []byte(bzip2Magic)):
		return bzip2.NewReader(buffered), nil
	}
	return buffered, nil
}
