// Package recorded gives tests the recordings in testdata/dumps, and what the
// stock tools printed beside them.
package recorded

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Root returns the top folder of the checkout.
func Root() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}

// Path returns the path of a recording, or of a file in one.
func Path(parts ...string) string {
	return filepath.Join(append([]string{Root(), "testdata", "dumps"}, parts...)...)
}

// Names returns the recordings whose names start with a prefix.
func Names(tb testing.TB, prefix string) (names []string) {
	tb.Helper()
	entries, err := os.ReadDir(Path())
	for _, entry := range entries {
		if entry.IsDir() && strings.HasPrefix(entry.Name(), prefix) {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		tb.Fatalf("no recording starts with %q: %v", prefix, err)
	}
	return names
}

// Has reports whether a recording has a file.
func Has(name, file string) bool {
	_, plain := os.Stat(Path(name, file))
	_, packed := os.Stat(Path(name, file+".gz"))
	return plain == nil || packed == nil
}

// File returns the content of a file, which may be stored gzipped.
func File(tb testing.TB, name, file string) []byte {
	tb.Helper()
	data, err := os.ReadFile(Path(name, file))
	if err == nil {
		return data
	}
	var z io.Reader
	data, err = os.ReadFile(Path(name, file+".gz"))
	if err == nil {
		z, err = gzip.NewReader(bytes.NewReader(data))
	}
	if err == nil {
		data, err = io.ReadAll(z)
	}
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// Entries returns "address MAC interface" for each line of arp -an or ndp -an,
// sorted. An unresolved entry has an empty MAC.
func Entries(output []byte) (entries []string) {
	for line := range strings.Lines(string(output)) {
		words := strings.Fields(strings.ReplaceAll(line, "(incomplete)", "-"))
		switch words[0] {
		case "Neighbor":
			continue
		case "?":
			words = []string{strings.Trim(words[1], "()"), words[3], words[5]}
		}
		ip, _, _ := strings.Cut(words[0], "%")
		entries = append(entries, ip+" "+strings.Trim(words[1], "-")+" "+words[2])
	}
	slices.Sort(entries)
	return entries
}

// Circuits returns the lines of a recording's circuits.tsv without its header, sorted.
func Circuits(tb testing.TB, name string) []string {
	tb.Helper()
	lines := strings.Split(strings.TrimSpace(string(File(tb, name, "circuits.tsv"))), "\n")[1:]
	slices.Sort(lines)
	return lines
}

// Same fails the test at the first difference between two lists.
func Same(tb testing.TB, got, want []string) {
	tb.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			tb.Fatalf("row %d is\n%q, want\n%q", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		tb.Fatalf("got %d rows, want %d", len(got), len(want))
	}
}

// WithSubscribers returns the recordings that have a subscribers.tsv.
func WithSubscribers(tb testing.TB) []string {
	return slices.Concat(Names(tb, "isp"), Names(tb, "bras"))
}

// Subscribers returns the lines of a recording's subscribers.tsv, each by the
// names of its columns. A dash becomes empty, and a user is given as the description.
func Subscribers(tb testing.TB, name string) (subscribers []map[string]string) {
	tb.Helper()
	lines := strings.Split(strings.TrimSpace(string(File(tb, name, "subscribers.tsv"))), "\n")
	keys := strings.Split(strings.Replace(lines[0], "user", "description", 1), "\t")
	for _, line := range lines[1:] {
		subscriber := map[string]string{"transport": "ethernet", "fib": "0"}
		for i, value := range strings.Split(line, "\t") {
			if value != "-" {
				subscriber[keys[i]] = value
			}
		}
		subscribers = append(subscribers, subscriber)
	}
	return subscribers
}
