package capture

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/parse"
)

// StdinPath is the path that stands for the standard input.
const StdinPath = "-"

// Options says how [OpenRouters] reads.
type Options struct {
	// ABI and Limit are given to each [Recording].
	ABI   parse.ABI
	Limit int64
	// Stdin is called for each [StdinPath]. If it is nil, that path is a file's name like any other.
	Stdin func() (io.Reader, error)
}

// OpenRouters opens some paths as a list of routers. Each capture and each folder of
// dumps is one router, and a folder that holds those is all of them. Single files
// together are one router, or belong to the only capture or folder that they come with.
func OpenRouters(paths []string, o Options) ([]*Recording, error) {
	routers := routerSet{Options: o}
	for _, path := range paths {
		if err := routers.addPath(path); err != nil {
			return nil, err
		}
	}
	return routers.list()
}

// routerSet sorts inputs into routers.
type routerSet struct {
	Options
	// whole has a recording for each capture or folder. The first also has the single files.
	whole []*Recording
	// single is the name of a single file, if any was added.
	single string
}

// addPath adds a file, a folder of dumps, or a folder of captures and such folders.
func (rs *routerSet) addPath(path string) error {
	if path == StdinPath && rs.Stdin != nil {
		stdin, err := rs.Stdin()
		if err != nil {
			return err
		}
		return rs.addReader("stdin", stdin)
	}
	if !isFolder(path) {
		return withFile(path, func(file io.Reader) error { return rs.addReader(path, file) })
	}
	folders := []string{path}
	if inner := RoutersIn(path); len(inner) > 0 {
		if texts := textsIn(path); len(texts) > 0 {
			return errUnassigned(texts[0])
		}
		folders = inner
	}
	for _, path := range folders {
		if err := rs.add(path, true, func(r *Recording) error { return r.AddPath(path) }); err != nil {
			return err
		}
	}
	return nil
}

func (rs *routerSet) addReader(name string, stream io.Reader) error {
	stream, head, err := peek(name, stream)
	if err != nil {
		return err
	}
	return rs.add(name, kindInside(head) == archive, func(r *Recording) error { return r.AddReader(name, stream) })
}

func (rs *routerSet) add(name string, isWhole bool, fill func(*Recording) error) error {
	if len(rs.whole) == 0 || isWhole && rs.whole[0].hasContainer {
		rs.whole = append(rs.whole, &Recording{ABI: rs.ABI, Limit: rs.Limit})
	}
	if !isWhole {
		rs.single = name
	}
	if len(rs.whole) > 1 && rs.single != "" {
		return errUnassigned(rs.single)
	}
	return fill(rs.whole[len(rs.whole)-1])
}

func errUnassigned(file string) error {
	return fmt.Errorf("%s is a single file among several routers, and does not say whose it is; put it in its router's folder", file)
}

// list returns the routers in the order in which they were added. It refuses two
// of one name, because their rows could not be told apart.
func (rs *routerSet) list() ([]*Recording, error) {
	if len(rs.whole) == 0 {
		return nil, errors.New("no input was given")
	}
	byName := map[string]*Recording{}
	for _, r := range rs.whole {
		if other, twice := byName[r.RouterName()]; twice {
			return nil, fmt.Errorf("%s and %s are both of the router %q; give one capture of each router", other.Name(), r.Name(), r.RouterName())
		}
		byName[r.RouterName()] = r
	}
	return rs.whole, nil
}

// RoutersIn returns the captures and the folders of dumps in a folder. It returns
// none if the folder holds dumps itself, because it is then one router.
func RoutersIn(folder string) (paths []string) {
	if HoldsDumps(folder) {
		return nil
	}
	entries, _ := os.ReadDir(folder) // The caller opens the folder next, and reports why it cannot.
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if !strings.HasPrefix(entry.Name(), ".") && isRouter(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// isRouter reports whether a path in a folder is meant to be a router. One that is
// named like a capture or cannot be read counts, so that its fault is reported
// and no router is left out in silence.
func isRouter(path string) bool {
	switch {
	case slices.ContainsFunc([]string{".tgz", ".tar.gz", ".tar"}, func(end string) bool { return strings.HasSuffix(path, end) }):
		return true
	case isFolder(path):
		_, err := os.ReadDir(path)
		return err != nil || HoldsDumps(path) || len(textsIn(path)) > 0
	}
	kind, err := kindAt(path)
	return err != nil || kind == archive
}

// HoldsDumps reports whether a folder is itself one router.
func HoldsDumps(folder string) bool {
	entries, _ := os.ReadDir(folder) // A folder that cannot be listed shows no dump.
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return slotOf(entry.Name()).kind != unknown })
}
