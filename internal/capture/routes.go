package capture

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/internal/part"
	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/join"
)

// The routes of FIB 0 are in routes.bin, and those of FIB N above it in routes-fibN.bin.
const fibFilePrefix, fibFileSuffix = "routes-fib", ".bin"

func fibFile(fib uint16) string { return fibFilePrefix + strconv.Itoa(int(fib)) + fibFileSuffix }

// fibOfFile returns the FIB above 0 whose routes a file holds, going by its name; else 0.
func fibOfFile(name string) uint16 {
	name = strings.TrimSuffix(name, ".gz")
	number, _ := strconv.ParseUint(strings.TrimSuffix(strings.TrimPrefix(name, fibFilePrefix), fibFileSuffix), 10, 16)
	if name != fibFile(uint16(number)) {
		return 0
	}
	return uint16(number)
}

// SetRoutes replaces the routing tables of a capture.
func (c *Contents) SetRoutes(dumps []source.RouteDump) {
	delete(c.Files, Routes)
	c.otherFIBs, c.Meta.UnlistedRoutes = map[uint16][]byte{}, map[uint16]*source.Unlisted{}
	for _, dump := range dumps {
		if dump.Unlisted != nil {
			c.Meta.UnlistedRoutes[dump.FIB] = dump.Unlisted
		}
		if dump.FIB == 0 {
			c.Files[Routes] = dump.Data
		} else {
			c.otherFIBs[dump.FIB] = dump.Data
		}
	}
}

// routeFiles returns the routing tables in order of FIB.
func (r *Recording) routeFiles() []*File {
	return slices.DeleteFunc(r.Files(), func(f *File) bool { return f.Kind != Routes })
}

// RouteDumps implements [source.Lookups].
func (r *reader) RouteDumps(fib join.FIB, _ iter.Seq[join.Key]) (dumps []source.RouteDump) {
	for _, f := range r.routeFiles() {
		if !fib.Known || fib.Number == f.FIB {
			data, err := f.Bytes()
			noteFault(&r.late, part.Routes, err)
			dumps = append(dumps, source.RouteDump{Name: f.Name, FIB: f.FIB, Data: data, ABI: r.ABI, Unlisted: r.meta.UnlistedRoutes[f.FIB]})
		}
	}
	switch {
	case fib.Number != 0 && len(dumps) == 0:
		r.late.Add(part.Routes, part.Absent, part.NotSaved, fmt.Errorf("%s has no routing table of FIB %d (%s)", r.Name(), fib.Number, fibFile(fib.Number)))
	case fib.Number == 0 && r.files[Routes] == nil:
		reason := cmp.Or(r.meta.Missing[Routes.File()], "take the capture again")
		r.late.Add(part.Routes, part.Absent, part.NotSaved, fmt.Errorf("%s has no routing table (%s): %s", r.Name(), Routes.File(), reason))
		return nil
	}
	for _, dump := range dumps {
		r.markedIncomplete(&r.late, part.Routes, slot{Routes, dump.FIB}.file())
		// Only a FIB above 0 can be empty, since each address brings a route.
		if dump.FIB == 0 && len(dump.Data) == 0 && r.meta.Members == nil && r.hasOwnEntry(true) {
			r.late.Add(part.Routes, part.Partial, part.NotSaved, fmt.Errorf("%s is empty, though the interfaces have addresses that would be in it", dump.Name))
		}
	}
	if !fib.Known {
		r.noteUnsavedFIB()
	}
	return dumps
}

// noteUnsavedFIB records the lowest FIB that an interface is in and whose routes are not there.
func (r *reader) noteUnsavedFIB() {
	var unsaved []uint16
	for _, link := range r.links {
		if link.FIB != nil && *link.FIB != 0 && r.otherFIBs[*link.FIB] == nil {
			unsaved = append(unsaved, *link.FIB)
		}
	}
	if len(unsaved) > 0 {
		fib := slices.Min(unsaved)
		r.late.Add(part.Routes, part.Partial, part.NotSaved, fmt.Errorf("%s has no routing table of FIB %d (%s)", r.Name(), fib, fibFile(fib)))
	}
}
