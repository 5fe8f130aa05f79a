package main

import (
	"archive/tar"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/plumbing/atomicfile"
)

// captureFile is private, since a capture holds customers' names, addresses and MACs.
var captureFile = atomicfile.Kind{Mode: atomicfile.Private, Recognize: recognizeCapture}

// recognizeCapture accepts only what the capture command wrote: a tar.gz with no folders,
// whose metadata has a format version. Saved text and dumps packed by hand are spared.
func recognizeCapture(content io.Reader) error {
	const mostMetadata = 16 << 20
	refusal := errors.New("it holds something else than a capture, and is left as it is; to read it, name it with --from")
	unpacked, err := gzip.NewReader(content)
	if err != nil {
		return refusal
	}
	for archive := tar.NewReader(unpacked); ; {
		header, err := archive.Next()
		if err != nil || strings.Contains(header.Name, "/") {
			return refusal
		}
		if header.Name != capture.Metadata.File() {
			continue
		}
		var meta capture.Meta
		if json.NewDecoder(io.LimitReader(archive, mostMetadata)).Decode(&meta) != nil || meta.FormatVersion == 0 {
			return refusal
		}
		return nil
	}
}
