package stock

import (
	"fmt"
	"os"
	"slices"
)

// handOverMark marks the environment of the stock program, so that a copy of
// ngarp in its place cannot hand over to itself for ever.
const handOverMark = "NGARP_HANDED_OVER=1"

// Folders are where a stock program is looked for: FreeBSD's place for it, and
// then those of smaller images. PATH is never used, as it leads to ngarp.
var Folders = []string{"/usr/sbin", "/sbin", "/bin"}

// renamedSuffix ends the name of a stock program that was renamed so that ngarp can
// have its path, which some callers use in full.
const renamedSuffix = ".stock"

// HandOver replaces this process with the stock program. It returns only if it cannot.
func HandOver(program Program, args, folders []string, exec func(path string, argv, env []string) error) error {
	// The usual name comes first, as a system upgrade puts a newer program back there.
	env, suffixes := os.Environ(), []string{"", renamedSuffix}
	if slices.Contains(env, handOverMark) {
		// Another copy of ngarp took this one for the stock program. Only one file is left to try, so no loop can form.
		folders, suffixes = folders[:1], []string{renamedSuffix}
	}
	for _, folder := range folders {
		for _, suffix := range suffixes {
			path := folder + "/" + string(program) + suffix
			if info, err := os.Stat(path); err != nil || isThisProgram(info) {
				continue
			}
			if err := exec(path, append([]string{string(program)}, args...), append(env, handOverMark)); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			return nil
		}
	}
	return fmt.Errorf("%[1]s/%[2]s is missing, or is ngarp itself, and there is no %[1]s/%[2]s%[3]s", folders[0], program, renamedSuffix)
}

func isThisProgram(info os.FileInfo) bool {
	path, err := os.Executable()
	if err != nil {
		return false // The mark in the environment still ends the loop.
	}
	self, err := os.Stat(path)
	return err == nil && os.SameFile(self, info)
}
