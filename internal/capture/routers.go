package capture

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/parse"
)

// StdinPath is the path that stands for the standard input.
const StdinPath = "-"

// Options says how [FindRouters] reads.
type Options struct {
	// ABI and Limit are given to each [Recording].
	ABI   parse.ABI
	Limit int64
	// Stdin is called for each [StdinPath]. If it is nil, that path is a file's name like any other.
	Stdin func() (io.Reader, error)
}

// ErrSameRouter refuses two inputs of one router, whose rows could not be told apart.
var ErrSameRouter = errors.New("give one capture of each router")

// ReadError says that one router could not be read.
type ReadError struct {
	// Path is the router's capture or folder. Err names it too.
	Path string
	Err  error
}

func (e *ReadError) Error() string { return e.Err.Error() }
func (e *ReadError) Unwrap() error { return e.Err }

// Unopened is the inputs of one router. They are read only when they are needed,
// so that a fleet need not be in memory at once.
type Unopened struct {
	options Options
	inputs  []input
	// opened has the routers of the same list that were opened so far, by name.
	opened map[string]*Unopened
}

// Name returns the router's first path.
func (u *Unopened) Name() string { return u.inputs[0].name }

// Open reads the inputs. A pipe among them can be read only once.
func (u *Unopened) Open() (*Recording, error) {
	r := &Recording{ABI: u.options.ABI, Limit: u.options.Limit}
	for _, in := range u.inputs {
		if err := in.addTo(r); err != nil {
			return nil, err
		}
	}
	if other := u.opened[r.RouterName()]; other != nil && other != u {
		return nil, fmt.Errorf("%s and %s are both of the router %q; %w", other.Name(), u.Name(), r.RouterName(), ErrSameRouter)
	}
	u.opened[r.RouterName()] = u
	return r, nil
}

// Read implements [source.Source], and keeps nothing. Its error is a [ReadError].
func (u *Unopened) Read(plan source.Plan) (tables source.Tables, lookups source.Lookups, err error) {
	r, err := u.Open()
	if err == nil {
		tables, lookups, err = r.Read(plan)
	}
	if err != nil {
		return tables, nil, &ReadError{u.Name(), err}
	}
	return tables, lookups, nil
}

// inputKind is how much of a router an input is.
type inputKind uint8

const (
	singleFile inputKind = iota
	wholeRouter
	// unreadable is of no known kind, like what a failed ssh leaves. Beside a whole router it counts as another.
	unreadable
)

// input is a file, a folder or a stream.
type input struct {
	name  string
	kind  inputKind
	addTo func(*Recording) error
}

// FindRouters sorts some paths into routers, and keeps their order. Each capture and each
// folder of dumps is one router, and a folder that holds those is all of them. Single files
// together are one router, or belong to the only capture or folder that they come with.
func FindRouters(paths []string, o Options) (routers []*Unopened, err error) {
	var inputs []input
	for _, path := range paths {
		found, err := o.inputsAt(path)
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, found...)
	}
	var count [unreadable + 1]int
	for _, in := range inputs {
		count[in.kind]++
	}
	opened := map[string]*Unopened{}
	switch {
	case len(inputs) == 0:
		return nil, errors.New("no input was given")
	case count[singleFile] > 0 && count[wholeRouter] <= 1:
		return []*Unopened{{o, inputs, opened}}, nil
	}
	for _, in := range inputs {
		if in.kind == singleFile {
			return nil, errUnassigned(in.name)
		}
		routers = append(routers, &Unopened{o, []input{in}, opened})
	}
	return routers, nil
}

// inputsAt returns a file, a folder of dumps, or the captures and such folders in a folder.
func (o Options) inputsAt(path string) (inputs []input, err error) {
	if path == StdinPath && o.Stdin != nil {
		stdin, err := o.Stdin()
		if err != nil {
			return nil, err
		}
		return []input{streamInput("stdin", stdin)}, nil
	}
	if !isFolder(path) {
		return []input{fileInput(path)}, nil
	}
	paths := RoutersIn(path)
	if len(paths) == 0 {
		return []input{pathInput(path, wholeRouter)}, nil
	}
	for _, text := range textsIn(path) {
		if !slices.Contains(paths, text) {
			return nil, errUnassigned(text)
		}
	}
	for _, path := range withFailed(path, paths) {
		inputs = append(inputs, pathInput(path, wholeRouter))
	}
	return inputs, nil
}

func pathInput(path string, kind inputKind) input {
	return input{path, kind, func(r *Recording) error { return r.AddPath(path) }}
}

func fileInput(path string) input {
	file, err := os.Open(path)
	if err != nil {
		return pathInput(path, unreadable)
	}
	in := streamInput(path, file)
	if sizeOf(file) > 0 {
		_ = file.Close() // It was only read.
		return pathInput(path, in.kind)
	}
	// A pipe has lost its start if it is opened again, so it stays open.
	return input{path, in.kind, func(r *Recording) error {
		defer file.Close()
		return in.addTo(r)
	}}
}

func streamInput(name string, stream io.Reader) input {
	whole, head, err := peek(name, stream)
	if err != nil {
		return input{name, unreadable, func(*Recording) error { return err }}
	}
	in := input{name, singleFile, func(r *Recording) error { return r.AddReader(name, whole) }}
	switch kind := kindInside(head); {
	case kind == archive:
		in.kind = wholeRouter
	case kind == unknown && kindOfFile(filepath.Base(name)) == unknown:
		in.kind = unreadable
	}
	return in
}

func errUnassigned(file string) error {
	return fmt.Errorf("%s is a single file among several routers, and does not say whose it is; put it in its router's folder", file)
}

// RoutersIn returns the captures and the folders of dumps in a folder. It returns
// none if the folder holds dumps itself, because it is then one router.
func RoutersIn(folder string) (paths []string) {
	if HoldsDumps(folder) {
		return nil
	}
	entries, _ := os.ReadDir(folder) // The caller opens the folder next, and reports why it cannot.
	for _, entry := range entries {
		if path := filepath.Join(folder, entry.Name()); !strings.HasPrefix(entry.Name(), ".") && isRouter(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// withFailed adds to the routers of a folder what a failed copy may have left in place of others: an empty
// file or folder, or any file but a README if the captures there have no ending that would tell them from it.
func withFailed(folder string, routers []string) []string {
	anyFile := slices.ContainsFunc(routers, func(path string) bool { return !isFolder(path) && !isNamedLikeCapture(path) })
	entries, _ := os.ReadDir(folder) // It has just been read.
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if !strings.HasPrefix(entry.Name(), ".") && (isEmpty(path) || anyFile && !entry.IsDir() && !strings.HasPrefix(entry.Name(), "README")) {
			routers = append(routers, path)
		}
	}
	slices.Sort(routers)
	return slices.Compact(routers)
}

func isEmpty(path string) bool {
	if isFolder(path) {
		entries, _ := os.ReadDir(path)
		return len(entries) == 0
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && info.Size() == 0
}

func isNamedLikeCapture(path string) bool {
	return slices.ContainsFunc([]string{".tgz", ".tar.gz", ".tar"}, func(end string) bool { return strings.HasSuffix(path, end) })
}

// isRouter reports whether a path in a folder is meant to be a router. One that is
// named like a capture or cannot be read counts, so that its fault is reported
// and no router is left out in silence.
func isRouter(path string) bool {
	switch {
	case isNamedLikeCapture(path):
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
