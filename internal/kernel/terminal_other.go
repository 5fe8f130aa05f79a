//go:build !freebsd

package kernel

import (
	"os"
	"runtime"
)

// IsTerminal reports whether a file is a terminal that takes escape sequences.
// A WASI host does not tell, and of Windows' consoles only the newer one does.
func IsTerminal(file *os.File) bool {
	if runtime.GOOS == "wasip1" || runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "" {
		return false
	}
	info, err := file.Stat()
	if err != nil || info.Mode()&os.ModeCharDevice == 0 {
		return false
	}
	for _, device := range []string{os.DevNull, "/dev/full", "/dev/zero"} {
		if other, err := os.Stat(device); err == nil && os.SameFile(info, other) {
			return false
		}
	}
	return true
}
