//go:build !freebsd

package kernel

// Open returns the running kernel.
func Open() (*Kernel, error) { return nil, ErrNotFreeBSD }

// Exec replaces this program with one of FreeBSD's own.
func Exec(_ string, _, _ []string) error { return ErrNotFreeBSD }
