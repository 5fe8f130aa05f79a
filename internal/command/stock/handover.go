package stock

import (
	"fmt"
	"os"
	"slices"
)

// handedOver marks the environment of the stock program, so that a copy of
// ngarp in its place cannot hand over to itself for ever.
const handedOver = "NGARP_HANDED_OVER=1"

// Folders are where a stock program is looked for: FreeBSD's place for it, and
// then those of smaller images. PATH is never used, as it leads to ngarp.
var Folders = []string{"/usr/sbin", "/sbin", "/bin"}

// HandOver replaces this process with the stock program. It returns only if it cannot.
func HandOver(program Program, args, folders []string, exec func(path string, argv, env []string) error) error {
	env := os.Environ()
	if slices.Contains(env, handedOver) {
		return fmt.Errorf("the system's %s is ngarp itself", program)
	}
	for _, folder := range folders {
		path := folder + "/" + string(program)
		if info, err := os.Stat(path); err == nil && !isThisProgram(info) {
			if err := exec(path, append([]string{string(program)}, args...), append(env, handedOver)); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
			return nil
		}
	}
	return fmt.Errorf("%s/%s is missing, or is ngarp itself", folders[0], program)
}

func isThisProgram(info os.FileInfo) bool {
	path, err := os.Executable()
	if err != nil {
		return false // the mark in the environment still ends the loop
	}
	self, err := os.Stat(path)
	return err == nil && os.SameFile(self, info)
}
