package main

import (
	"bytes"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/ngarp/ngarp/internal/kernel"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

func TestBatchAgainstAKernel(t *testing.T) {
	const batch = "set ngeth0 mtu 1400\nset foo up\nset ngeth2 mtu 1400\n"
	for _, c := range []struct {
		flag, text, stderr string
		changes            int
		refusal            error
	}{
		{"--", batch, "ngarp: stdin: line 2: interface foo does not exist\nngarp: stdin: stopped at line 2; 1 of 3 commands were done\n", 1, nil},
		{"--keep-going", batch, "ngarp: stdin: line 2: interface foo does not exist\nngarp: stdin: 2 of 3 commands were done, and 1 failed\n", 2, nil},
		{"--keep-going", batch, "ngarp: stdin: line 1: root is needed to change an interface\nngarp: stdin: stopped at line 1; 0 of 3 commands were done\n", 0, kernel.EPERM},
		{"--keep-going", batch + "set ngeth0 mtu\n", "ngarp: stdin: line 4: mtu needs a value\nngarp: stdin: 1 of 4 commands cannot be read; nothing was changed\n", 0, nil},
	} {
		fake := edgeKernel(t)
		fake.Before = func(call string) error { return map[string]error{"change": c.refusal}[call] }
		if got := runOn(fake, []byte(c.text), "iface", "batch", c.flag, "-"); got != (result{"", c.stderr, 2}) || len(fake.Changes) != c.changes {
			t.Errorf("%s: %+v, after %d changes", c.flag, got, len(fake.Changes))
		}
	}
}

// The signal is sent during the first change, and the batch is long enough to outlast its delivery.
func TestASignalEndsABatchWithItsCount(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot signal itself here")
	}
	self, err := os.FindProcess(os.Getpid())
	must(t, err)
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGTERM, syscall.SIGQUIT} {
		if signal.Ignored(sig) {
			continue // The tests run under nohup, which a batch respects.
		}
		fake, arrived := edgeKernel(t), make(chan os.Signal, 1)
		fake.Before = func(call string) error {
			if call == "change" && len(fake.Changes) == 0 {
				signal.Notify(arrived, sig)
				defer signal.Stop(arrived)
				must(t, self.Signal(sig))
				<-arrived
			}
			runtime.Gosched()
			return nil
		}
		got := runOn(fake, bytes.Repeat([]byte("set ngeth0 mtu 1400\n"), 100_000), "iface", "batch", "--keep-going", "-")
		done := len(fake.Changes)
		want := fmt.Sprintf("ngarp: stdin: line %[1]d: interrupted\nngarp: stdin: stopped at line %[1]d; %[2]d of 100000 commands were done\n", done+1, done)
		if got != (result{"", want, 2}) {
			t.Errorf("%v, after %d changes: %+v", sig, done, got)
		}
	}
}

func TestIfaceShowTakesACircuit(t *testing.T) {
	for _, from := range [][]string{nil, {"--from", recorded.Path("edge")}} {
		show := func(word string) result {
			return runOn(edgeKernel(t), nil, append([]string{"iface", "show", word}, from...)...)
		}
		for circuit, name := range map[string]string{"epair0a:100.10": "ngeth0", "200.14": "ngeth4"} {
			if got, want := show(circuit), show(name); got != want || got.status != 0 {
				t.Errorf("%s %v: %+v, and by name %+v", circuit, from, got, want)
			}
		}
		if got := show("epair0a:100.999"); got != (result{"", "ngarp: epair0a:100.999: no interface has that name or that circuit\n", 2}) {
			t.Errorf("%v: %+v", from, got)
		}
	}
}

func TestIfaceShowRefusesAnUnconfirmedCircuit(t *testing.T) {
	args := []string{"iface", "show", "epair0a:11", "--from", "testdata/paired.tgz"}
	if got := runOn(edgeKernel(t), nil, args...); got.status != 2 || !strings.Contains(got.stderr, "may be the circuit of ngeth1 (unconfirmed") {
		t.Errorf("%+v", got)
	}
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, syscall.EPIPE }

func TestAClosedPipeDoesNotPassForSuccess(t *testing.T) {
	var stderr strings.Builder
	s := &session{stdin: strings.NewReader("create bridge name lan\nset ngeth0 mtu 1400\n"), stdout: closedPipe{}, stderr: &stderr}
	s.openKernel = func() (*kernel.Kernel, error) { return kernel.New(edgeKernel(t)), nil }
	if status := s.run([]string{"ngarp", "iface", "batch", "-"}); status != 2 || !strings.Contains(stderr.String(), "stopped at line 1; 0 of 2") {
		t.Errorf("status %d: %s", status, stderr.String())
	}
}
