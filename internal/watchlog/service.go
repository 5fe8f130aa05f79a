package watchlog

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/ngarp/ngarp/internal/plumbing/sorting"
)

// ServiceLog is where the ngarp_watch service writes, and what its newsyslog rule rotates.
const ServiceLog = "/var/log/ngarp.log"

// rotationSuffix is what newsyslog adds to a log's name: a number that grows with age, and a compressor's extension.
var rotationSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\.(\d{1,9})(?:\.(?:gz|bz2|xz|zst))?$`) })

// Rotated lists the log at path and its rotated files, newest first. It lists only files that exist.
// While a file is being compressed it is there twice, and only the plain one, which is whole, is listed.
func Rotated(path string) []string {
	type file struct {
		age  int
		name string
	}
	folder, base := filepath.Split(path)
	entries, _ := os.ReadDir(filepath.Clean(folder)) // A folder that cannot be listed may still let the log be opened.
	var files []file
	for _, entry := range entries {
		suffix, found := strings.CutPrefix(entry.Name(), base)
		if !found {
			continue
		}
		if match := rotationSuffix().FindStringSubmatch(suffix); match != nil {
			age, _ := strconv.Atoi(match[1])
			files = append(files, file{age, entry.Name()})
		}
	}
	sorting.Sort(files, func(a, b file) int { return cmp.Or(a.age-b.age, len(a.name)-len(b.name)) })
	var paths []string
	if _, err := os.Stat(path); !os.IsNotExist(err) {
		paths = append(paths, path)
	}
	for _, f := range slices.CompactFunc(files, func(a, b file) bool { return a.age == b.age }) {
		paths = append(paths, folder+f.name)
	}
	return paths
}
