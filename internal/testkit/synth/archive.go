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

// fileMode lets only the owner read a file, as with a real capture.
const fileMode = 0o600

// Tar returns files as a tar archive, in order of name.
func Tar(files map[string][]byte) []byte {
	var out bytes.Buffer
	archive := tar.NewWriter(&out)
	// The errors are dropped because writing to memory cannot fail.
	for _, name := range slices.Sorted(maps.Keys(files)) {
		_ = archive.WriteHeader(&tar.Header{Name: name, Size: int64(len(files[name])), Mode: fileMode})
		_, _ = archive.Write(files[name])
	}
	_ = archive.Close()
	return out.Bytes()
}

// Gzip compresses data at the fastest level, because tests pack large routers.
func Gzip(data []byte) []byte {
	var out bytes.Buffer
	// The level is valid and the output is in memory, so nothing here can fail.
	z, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = z.Write(data)
	_ = z.Close()
	return out.Bytes()
}

// WriteFolder writes files into a folder that exists.
func WriteFolder(folder string, files map[string][]byte) error {
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(folder, name), data, fileMode); err != nil {
			return err
		}
	}
	return nil
}
