package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io/fs"
	"os"
	"time"
)

// These are the modes of the files in a release.
const (
	modeData    = 0o644
	modeProgram = 0o755
	modeFolder  = 0o755
)

// entry is a file or a symbolic link in an archive.
type entry struct {
	name string
	link string // This is the target of a symbolic link, and empty for a file.
	mode int64
	data []byte
}

// extra is a file that goes with the program.
type extra struct {
	source    string // This is its path in the checkout.
	archived  string // This is its path in the folder of an archive.
	installed string // This is its path below a package's prefix.
}

var extras = []extra{
	{"LICENSE", "LICENSE", "share/doc/ngarp/LICENSE"},
	{"README.md", "README.md", "share/doc/ngarp/README.md"},
	{"packaging/ngarp.8", "ngarp.8", "share/man/man8/ngarp.8"},
	{"packaging/completions/ngarp.bash", "completions/ngarp.bash", "share/bash-completion/completions/ngarp"},
	{"packaging/completions/_ngarp", "completions/_ngarp", "share/zsh/site-functions/_ngarp"},
	{"packaging/completions/ngarp.fish", "completions/ngarp.fish", "share/fish/vendor_completions.d/ngarp.fish"},
	{"packaging/rc.d/ngarp_watch", "rc.d/ngarp_watch", "etc/rc.d/ngarp_watch"},
	{"packaging/rc.d/ngarp_apply", "rc.d/ngarp_apply", "etc/rc.d/ngarp_apply"},
	{"packaging/newsyslog.conf.d/ngarp.conf", "newsyslog.conf.d/ngarp.conf", "etc/newsyslog.conf.d/ngarp.conf"},
	{"packaging/prometheus/alerts.yml", "prometheus/alerts.yml", "share/examples/ngarp/alerts.yml"},
	{"packaging/prometheus/dashboard.json", "prometheus/dashboard.json", "share/examples/ngarp/dashboard.json"},
}

// readExtras reads the extras from the checkout, and names each with nameOf.
func readExtras(nameOf func(extra) string) (entries []entry, err error) {
	for _, e := range extras {
		data, err := os.ReadFile(e.source)
		if err != nil {
			return nil, err
		}
		file := entry{name: nameOf(e), mode: modeData, data: data}
		if bytes.HasPrefix(data, []byte("#!")) {
			file.mode = modeProgram
		}
		entries = append(entries, file)
	}
	return entries, nil
}

// tarred returns the entries as a gzipped tar archive. The time and the owner are
// fixed, so that the bytes do not depend on when or by whom it is built.
func tarred(entries []entry, modified time.Time) ([]byte, error) {
	var out bytes.Buffer
	z := gzip.NewWriter(&out)
	archive := tar.NewWriter(z)
	for _, e := range entries {
		header := tar.Header{Name: e.name, Mode: e.mode, Size: int64(len(e.data)), ModTime: modified, Uname: "root", Gname: "wheel"}
		if e.link != "" {
			header.Typeflag, header.Linkname = tar.TypeSymlink, e.link
		}
		if err := archive.WriteHeader(&header); err != nil {
			return nil, err
		}
		if _, err := archive.Write(e.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), z.Close())
	return out.Bytes(), err
}

// zipped returns the entries, which must all be files, as a zip archive for Windows.
func zipped(entries []entry, modified time.Time) ([]byte, error) {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, e := range entries {
		header := zip.FileHeader{Name: e.name, Method: zip.Deflate, Modified: modified}
		header.SetMode(fs.FileMode(e.mode))
		w, err := archive.CreateHeader(&header)
		if err == nil {
			_, err = w.Write(e.data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}
