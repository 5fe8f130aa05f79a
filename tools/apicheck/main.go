// Command apicheck fails if a change would break a program that imports ngarp's
// public packages. Run it with "just api".
//
// Each folder in baselines holds the exported API of one earlier release, as one
// file of Go export data for each package. The checkout must be compatible with
// all of them. "just api-baseline NAME" adds a folder for the checkout as it is,
// with every package that other modules can import.
//
// The command is a module of its own, so that its dependencies are not those of
// ngarp's users.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"go/token"
	"go/types"
	"log"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"
	"golang.org/x/tools/go/packages"
)

// suffix ends the name of each file in a baseline.
const suffix = ".export"

// An api holds the public packages of one module, by their paths within it.
type api map[string]*types.Package

func main() {
	checkout := flag.String("checkout", "../..", "the top folder of the module to read")
	baselines := flag.String("baselines", "baselines", "the folder of baselines")
	add := flag.String("add", "", "record the API as a new baseline with this name, and check nothing")
	flag.Parse()
	log.SetFlags(0)

	current, err := load(*checkout)
	switch {
	case err != nil:
	case *add != "":
		err = current.record(filepath.Join(*baselines, *add))
	default:
		err = current.check(*baselines)
	}
	if err != nil {
		log.Fatal(err)
	}
}

// load reads the packages of a module that export something and that other
// modules can import.
func load(checkout string) (api, error) {
	config := &packages.Config{Dir: checkout, Mode: packages.NeedName | packages.NeedModule}
	all, err := packages.Load(config, "./...")
	if err != nil {
		return nil, err
	}
	// Only the public packages are compiled, which is a small part of the module.
	var public []string
	for _, p := range all {
		if p.Name != "main" && !slices.Contains(strings.Split(p.PkgPath, "/"), "internal") {
			public = append(public, p.PkgPath)
		}
	}
	config.Mode |= packages.NeedTypes
	loaded, err := packages.Load(config, public...)
	if err != nil {
		return nil, err
	}
	a := api{}
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, p.Errors[0]
		}
		if slices.ContainsFunc(p.Types.Scope().Names(), token.IsExported) {
			a[strings.TrimPrefix(p.PkgPath, p.Module.Path+"/")] = p.Types
		}
	}
	return a, nil
}

// record writes a new baseline. It refuses a folder that exists, because a
// baseline that is written again would hide the changes that it is there to find.
func (a api) record(folder string) error {
	if err := os.Mkdir(folder, 0o755); err != nil {
		return err
	}
	for path, p := range a {
		var data bytes.Buffer
		// Without a file set the data holds no positions, and so no path of this machine.
		if err := gcexportdata.Write(&data, nil, p); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(folder, url.PathEscape(path)+suffix), data.Bytes(), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// check returns an error that names each incompatible change since any baseline.
func (a api) check(baselines string) error {
	files, err := filepath.Glob(filepath.Join(baselines, "*", "*"+suffix))
	if err != nil {
		return err
	}
	if len(files) == 0 {
		return fmt.Errorf("%s holds no baseline", baselines)
	}
	var faults []error
	for _, file := range files {
		changes, err := a.breaks(file)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		for _, change := range changes {
			faults = append(faults, fmt.Errorf("incompatible with %s: %s", filepath.Base(filepath.Dir(file)), change))
		}
	}
	return errors.Join(faults...)
}

// breaks returns the incompatible changes to the package in one file of a baseline.
func (a api) breaks(file string) (changes []string, err error) {
	path, err := url.PathUnescape(strings.TrimSuffix(filepath.Base(file), suffix))
	if err != nil {
		return nil, err
	}
	current := a[path]
	if current == nil {
		return []string{path + ": package removed"}, nil
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	old, err := gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), map[string]*types.Package{}, current.Path())
	if err != nil {
		return nil, err
	}
	for _, change := range apidiff.Changes(old, current).Changes {
		if !change.Compatible {
			changes = append(changes, path+": "+change.Message)
		}
	}
	return changes, nil
}
