// Command release builds every archive and package of a release, with their
// checksums. Run it from the top of a checkout, or with "just release".
//
// One commit and one Go release always give the same bytes, so that anyone can check
// a download by building it again. packaging/check.sh tests that.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// everyTarget lists the systems of a full release, each as GOOS/GOARCH.
const everyTarget = "freebsd/amd64 freebsd/arm64 freebsd/386 freebsd/arm linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 wasip1/wasm"

// versionTimeLayout writes a time as one number, so that later commits have higher versions.
const versionTimeLayout = "20060102150405"

// release is the files that are built from one commit, by name.
type release struct {
	version, commit string
	// maintainer is the address of whoever made the commit, who is responsible for the release.
	maintainer string
	time       time.Time // This is the commit's time, which every archived file gets.
	files      map[string][]byte
}

func main() {
	folder := flag.String("o", "dist", "the folder to write")
	targets := flag.String("targets", everyTarget, "the systems to build for")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*folder, strings.Fields(*targets)); err != nil {
		log.Fatal("release: ", err)
	}
}

// run builds for all targets before it writes a file, so that a failed build
// leaves no part of a release behind.
func run(folder string, targets []string) error {
	r, err := describeCommit()
	if err != nil {
		return err
	}
	for _, target := range targets {
		goos, goarch, _ := strings.Cut(target, "/")
		if err := r.add(goos, goarch); err != nil {
			return err
		}
	}
	return r.write(folder)
}

// describeCommit starts a release of the commit that is checked out. The version
// comes from a tag such as v1.2.0, or else from the commit's time.
func describeCommit() (*release, error) {
	git := func(args ...string) (string, error) {
		out, err := exec.Command("git", args...).Output()
		return strings.TrimSpace(string(out)), err
	}
	head, err := git("log", "-1", "--format=%H %ct")
	commit, stamp, _ := strings.Cut(head, " ")
	seconds, stampErr := strconv.ParseInt(stamp, 10, 64)
	if err := errors.Join(err, stampErr); err != nil {
		return nil, fmt.Errorf("a release needs a git checkout: %w", err)
	}
	r := &release{commit: commit, time: time.Unix(seconds, 0).UTC(), files: map[string][]byte{}}
	r.maintainer, err = git("log", "-1", "--format=%ce")
	if err != nil {
		return nil, err
	}
	r.version = "0.0." + r.time.Format(versionTimeLayout)
	if tag, err := git("describe", "--tags", "--exact-match", "--match", "v*"); err == nil {
		// A version cannot hold a dash, because pkg(8) takes the last dash in
		// NAME-VERSION for the end of the name.
		r.version = strings.ReplaceAll(tag[1:], "-", ".")
	}
	if changes, _ := git("status", "--porcelain"); changes != "" {
		r.commit += "-modified"
	}
	return r, nil
}

// build compiles one program and returns it. The flags and the environment keep
// the builder's paths and settings out of the result.
func (r *release) build(goos, goarch string, args ...string) ([]byte, error) {
	folder, err := os.MkdirTemp("", "release")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "out")
	cmd := exec.Command("go", append([]string{
		// The tag drops urfave/cli's Markdown renderer, which would run at every start.
		"build", "-o", path, "-trimpath", "-buildvcs=false", "-tags", "urfave_cli_no_docs",
		"-ldflags", fmt.Sprintf("-s -w -buildid= -X main.version=%s -X main.commit=%s", r.version, r.commit),
	}, args...)...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+goos, "GOARCH="+goarch, "GOARM=7", "GOAMD64=v1", "GOFLAGS=")
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s/%s: %w: %s", goos, goarch, err, out)
	}
	return os.ReadFile(path)
}

// add builds the files for one system: two modules for WASI, a zip archive for
// Windows, and a tar archive for the others. FreeBSD gets a package as well.
func (r *release) add(goos, goarch string) error {
	program, err := r.build(goos, goarch, "./cmd/ngarp")
	if err != nil {
		return err
	}
	if goos == "wasip1" {
		r.files["ngarp.wasm"] = program
		r.files["ngarp-plugin.wasm"], err = r.build(goos, goarch, "-buildmode=c-shared", "./cmd/ngarp-plugin")
		return err
	}

	name := fmt.Sprintf("ngarp-%s-%s-%s", r.version, goos, goarch)
	entries, err := readExtras(func(e extra) string { return name + "/" + e.archived })
	if err != nil {
		return err
	}
	if goos == "windows" {
		r.files[name+".zip"], err = zipped(append(entries, entry{name: name + "/ngarp.exe", mode: modeProgram, data: program}), r.time)
		return err
	}
	r.files[name+".tar.gz"], err = tarred(append(entries, entry{name: name + "/ngarp", mode: modeProgram, data: program}), r.time)
	if goos == "freebsd" && err == nil {
		r.files[name+".pkg"], err = r.pkg(goarch, program)
	}
	return err
}

// write puts the files into a folder with their checksums, and prints the checksums.
func (r *release) write(folder string) error {
	var sums []byte
	for _, name := range slices.Sorted(maps.Keys(r.files)) {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(r.files[name]), name)
	}
	r.files["SHA256SUMS"] = sums
	err := os.MkdirAll(folder, modeFolder)
	for name, data := range r.files {
		err = errors.Join(err, os.WriteFile(filepath.Join(folder, name), data, modeData))
	}
	fmt.Print(string(sums))
	return err
}
