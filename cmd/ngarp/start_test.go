package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Every command pays for what any package does before main. The bounds are below the cost of one small regular expression.
func TestNoPackageAllocatesMuchAtStart(t *testing.T) {
	const mostBytes, mostAllocations = 3000, 30
	program, err := os.Executable()
	must(t, err)
	cmd := exec.Command(program, "-test.run=^$")
	cmd.Env = append(os.Environ(), "GODEBUG=inittrace=1")
	trace, err := cmd.CombinedOutput()
	must(t, err)
	seen := 0
	for line := range strings.Lines(string(trace)) {
		own, ok := strings.CutPrefix(line, "init github.com/ngarp/ngarp/")
		if !ok || strings.HasPrefix(own, "internal/testkit/") {
			continue
		}
		var pkg string
		var began, took float64
		var size, allocations int
		_, err := fmt.Sscanf(own, "%s @%f ms, %f ms clock, %d bytes, %d allocs", &pkg, &began, &took, &size, &allocations)
		must(t, err)
		seen++
		if size > mostBytes || allocations > mostAllocations {
			t.Errorf("%s allocates %d bytes in %d pieces at start; use sync.OnceValue", pkg, size, allocations)
		}
	}
	if seen == 0 {
		t.Fatalf("the trace names no package of ngarp:\n%s", trace)
	}
}
