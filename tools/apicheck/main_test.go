package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// loadModule returns the API of a module with one public and one internal package.
func loadModule(t *testing.T, public, internal string) api {
	t.Helper()
	folder := t.TempDir()
	err := os.CopyFS(folder, fstest.MapFS{
		"go.mod":          {Data: []byte("module example.com/m\ngo 1.26\n")},
		"a/b/b.go":        {Data: []byte("package b\n" + public)},
		"internal/c/c.go": {Data: []byte("package c\n" + internal)},
	})
	if err != nil {
		t.Fatal(err)
	}
	a, err := load(folder)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func TestOnlyIncompatibleChangesFail(t *testing.T) {
	baselines := t.TempDir()
	first := loadModule(t, "func F() {}", "func H() {}")
	if first.check(baselines) == nil {
		t.Error("the check passes without a baseline")
	}
	for name, a := range map[string]api{"v1": first, "v2": loadModule(t, "func F() {}; func G() {}", "")} {
		if err := a.record(filepath.Join(baselines, name)); err != nil {
			t.Fatal(err)
		}
	}
	if first.record(filepath.Join(baselines, "v2")) == nil {
		t.Error("a baseline was written again")
	}
	if err := loadModule(t, "func F() {}; func G() {}; func New() {}", "").check(baselines); err != nil {
		t.Errorf("an addition fails: %v", err)
	}
	for source, want := range map[string]string{
		"func F() {}":                 "with v2: a/b: G: removed",
		"func F(int) {}; func G() {}": "with v1: a/b: F: changed",
		"":                            "with v1: a/b: package removed",
	} {
		if err := loadModule(t, source, "").check(baselines); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
	}
}
