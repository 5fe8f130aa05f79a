package synth

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// Tar returns files as a tar archive, in order of name.
func Tar(files map[string][]byte) []byte {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	// Writing to memory cannot fail.
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_ = archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(files[name])), Mode: 0o600})
		_, _ = archive.Write(files[name])
	}
	_ = archive.Close()
	return out.Bytes()
}

// Gzip compresses data.
func Gzip(data []byte) []byte {
	var out bytes.Buffer
	z, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = z.Write(data)
	_ = z.Close()
	return out.Bytes()
}

// WriteFolder writes files into a folder that exists.
func WriteFolder(folder string, files map[string][]byte) error {
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o600); err != nil {
			return err
		}
	}
	return nil
}
