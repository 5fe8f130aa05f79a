package router

import "errors"

// Open always fails under WASI. This version of it keeps the system calls out
// of the plugin.
func Open() (*Router, error) { return nil, errors.New("live reading needs FreeBSD") }
