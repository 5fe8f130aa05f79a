// Package unpack reads a stream that may be compressed in one of the four ways that newsyslog(8) has.
package unpack

import (
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// These are the bytes that each format starts with.
const (
	gzipMagic  = "\x1f\x8b"
	bzip2Magic = "BZh"
	xzMagic    = "\xfd7zXZ\x00"
	zstdMagic  = "\x28\xb5\x2f\xfd"
)

// largestWindow bounds the memory that a zstd file can ask for. It is what zstd(1) allows.
const largestWindow = 128 << 20

// Reader returns the content of a stream. One that is not compressed is its own content.
func Reader(stream io.Reader) (io.Reader, error) {
	buffered := bufio.NewReader(stream)
	magic, _ := buffered.Peek(len(xzMagic)) // A shorter stream is not compressed, and a fault shows at the next read.
	switch {
	case bytes.HasPrefix(magic, []byte(gzipMagic)):
		return gzip.NewReader(buffered)
	case bytes.HasPrefix(magic, []byte(bzip2Magic)):
		return bzip2.NewReader(buffered), nil
	case bytes.HasPrefix(magic, []byte(xzMagic)):
		return xz.NewReader(buffered)
	case bytes.HasPrefix(magic, []byte(zstdMagic)):
		// With a concurrency of one the decoder starts no goroutine, and so needs no closing.
		return zstd.NewReader(buffered, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(largestWindow))
	}
	return buffered, nil
}
