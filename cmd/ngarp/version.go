package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
)

// A release sets these through the linker.
var version, commit string

func versionText() string {
	release, revision := version, commit
	if info, ok := debug.ReadBuildInfo(); ok && revision == "" {
		release = info.Main.Version
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				revision = setting.Value
			}
		}
	}
	return fmt.Sprintf("%s (commit %s, %s, %s/%s)",
		cmp.Or(release, "(devel)"), cmp.Or(revision, "unknown"), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func (s *session) printVersion() error {
	_, err := fmt.Fprintln(s.stdout, "ngarp", versionText())
	return err
}
