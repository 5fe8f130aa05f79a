//go:build !race

// The race detector cannot see into a module, and makes compiling one take minutes.

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/imports/wasi_snapshot_preview1"
	"github.com/tetratelabs/wazero/sys"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

type result struct {
	stdout, stderr string
	status         int
}

// builds is the native command, and a runtime for the two modules.
type builds struct {
	folder  string
	runtime wazero.Runtime
}

func (b *builds) build(t *testing.T, name string, args ...string) string {
	path := filepath.Join(b.folder, name)
	cmd := exec.Command("go", append([]string{"build", "-buildvcs=false", "-o", path}, args...)...)
	if strings.HasSuffix(name, ".wasm") {
		cmd.Env = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm", "CGO_ENABLED=0")
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return path
}

func (b *builds) compile(t *testing.T, path string) wazero.CompiledModule {
	code, err := os.ReadFile(path)
	must(t, err)
	module, err := b.runtime.CompileModule(t.Context(), code)
	must(t, err)
	return module
}

func runProgram(t *testing.T, stdin []byte, argv ...string) result {
	var stdout, stderr strings.Builder
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = recorded.Path(), bytes.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (b *builds) native(t *testing.T, stdin []byte, command string) result {
	return runProgram(t, stdin, append([]string{filepath.Join(b.folder, "ngarp.exe")}, strings.Fields(command)...)...)
}

func (b *builds) capture(t *testing.T, name string) []byte {
	return []byte(b.native(t, nil, "capture - --routes --from "+name).stdout)
}

// compilationCache lies in Go's build cache, since compiling a module takes longer than all tests of it. The example in Go shares it.
func compilationCache(t *testing.T) wazero.CompilationCache {
	folder := filepath.Join(strings.TrimSpace(runProgram(t, nil, "go", "env", "GOCACHE").stdout), "ngarp-wasm")
	t.Setenv("WASM_CACHE", folder)
	// Each change to the code leaves a large file there.
	modules, err := filepath.Glob(filepath.Join(folder, "*", "*"))
	must(t, err)
	for _, module := range modules {
		if info, err := os.Stat(module); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			must(t, os.RemoveAll(module))
		}
	}
	cache, err := wazero.NewCompilationCacheWithDir(folder)
	must(t, err)
	return cache
}

func TestWASI(t *testing.T) {
	config := wazero.NewRuntimeConfig().WithCompilationCache(compilationCache(t))
	b := &builds{folder: t.TempDir(), runtime: wazero.NewRuntimeWithConfig(t.Context(), config)}
	defer b.runtime.Close(t.Context())
	wasi_snapshot_preview1.MustInstantiate(t.Context(), b.runtime)
	b.build(t, "ngarp.exe", "../ngarp")
	t.Run("command", b.testCommand)

	path := b.build(t, "plugin.wasm", "-buildmode=c-shared", ".")
	module := b.compile(t, path)
	for name, test := range map[string]func(*testing.T, *host){"rows": b.testRows, "bad input": b.testBadInput, "memory": b.testMemory} {
		t.Run(name, func(t *testing.T) {
			instance, err := b.runtime.InstantiateModule(t.Context(), module, wazero.NewModuleConfig().WithName("").WithStartFunctions("_initialize"))
			must(t, err)
			test(t, &host{t, instance})
		})
	}
	t.Run("examples", func(t *testing.T) { b.testExamples(t, path) })
}

func (b *builds) testCommand(t *testing.T) {
	module, stdin := b.compile(t, b.build(t, "ngarp.wasm", "../ngarp")), b.capture(t, "edge")
	commands := []string{
		"list --from - -o csv", "list --from edge/routes.bin", "list", "nodes --tree --from edge", "diff edge edge-after --unheard", "inspect --hex edge/arp.bin",
		"check --from edge", "capture - --from edge", "arp -an --from edge", "ndp -an --libxo json --from -", "iface show vlan7 --from edge", "iface set x up --dry-run",
	}
	for _, name := range recorded.Names(t, "") {
		commands = append(commands, "list -o json --from "+name)
	}
	for _, command := range commands {
		var stdout, stderr strings.Builder
		config := wazero.NewModuleConfig().WithName("").WithArgs(append([]string{"ngarp"}, strings.Fields(command)...)...).
			WithStdin(bytes.NewReader(stdin)).WithStdout(&stdout).WithStderr(&stderr).
			WithFSConfig(wazero.NewFSConfig().WithReadOnlyDirMount(recorded.Path(), "/"))
		_, err := b.runtime.InstantiateModule(t.Context(), module, config)
		got := result{stdout.String(), stderr.String(), 0}
		if exit, ok := errors.AsType[*sys.ExitError](err); ok {
			got.status, err = int(exit.ExitCode()), nil
		}
		if want := b.native(t, stdin, command); err != nil || got != want {
			t.Errorf("%s: %v\n got %+.300v\nwant %+.300v", command, err, got, want)
		}
	}
}

type host struct {
	t        *testing.T
	instance api.Module
}

type reply struct {
	Status   int
	Rows     json.RawMessage
	Warnings []string
	Error    *string
}

func (h *host) call(name string, args ...uint64) uint64 {
	results, err := h.instance.ExportedFunction("ngarp_"+name).Call(h.t.Context(), args...)
	must(h.t, err)
	return append(results, 0)[0]
}

func (h *host) read(packed uint64) (r reply) {
	text, _ := h.instance.Memory().Read(uint32(packed>>32), uint32(packed))
	must(h.t, json.Unmarshal(text, &r))
	return r
}

func (h *host) send(name string, data []byte, args ...uint64) reply {
	pointer := h.call("alloc", uint64(len(data)))
	h.instance.Memory().Write(uint32(pointer), data)
	r := h.read(h.call(name, append(args, pointer, uint64(len(data)))...))
	h.instance.Memory().Write(uint32(pointer), make([]byte, len(data))) // the plugin must have its own copy
	h.call("free", pointer)
	return r
}

func (b *builds) compare(t *testing.T, h *host, request, command string) {
	t.Helper()
	r := h.send("query", []byte(request))
	got := result{string(r.Rows) + "\n", "", r.Status}
	for _, warning := range r.Warnings {
		got.stderr += "ngarp: " + warning + "\n"
	}
	// A recording has no host name, so each side names the router after its own kind of file.
	routerKey, want := regexp.MustCompile(`"router":"[^"]*"`), b.native(t, nil, command+" -o json")
	got.stdout, want.stdout = routerKey.ReplaceAllString(got.stdout, ""), routerKey.ReplaceAllString(want.stdout, "")
	inputName := regexp.MustCompile(`(slot \d+ file \d+|\S+) has no `)
	got.stderr, want.stderr = inputName.ReplaceAllString(got.stderr, ""), inputName.ReplaceAllString(want.stderr, "")
	if got != want || r.Error != nil {
		t.Errorf("%s:\n got %+.300v\nwant %+.300v", request, got, want)
	}
}

func (b *builds) testRows(t *testing.T, h *host) {
	slots := map[string]int{}
	for slot, name := range recorded.Names(t, "") {
		slots[name] = slot
		if h.send("load", b.capture(t, name), uint64(slot)).Status != 0 || h.call("abi") != 1 {
			t.Fatalf("%s does not load", name)
		}
		for _, command := range []string{"list", "nodes", "check"} {
			b.compare(t, h, fmt.Sprintf(`{"command": %q, "slot": %d}`, command, slot), command+" --from "+name)
		}
	}
	b.compare(t, h, fmt.Sprintf(`{"command": "diff", "before": %d, "after": %d}`, slots["edge"], slots["edge-after"]), "diff edge edge-after")
	b.compare(t, h, fmt.Sprintf(`{"command": "list", "slot": %d, "args": "192.0.2.1"}`, slots["edge"]), "list 192.0.2.1 --from edge")
	b.compare(t, h, fmt.Sprintf(`{"command": "show", "slot": [%d, %d], "args": ["u3", "100.11"]}`, slots["isp"], slots["bras"]), "show u3 100.11 --from isp --from bras")
	b.compare(t, h, fmt.Sprintf(`{"command": "diff", "by": "subscriber", "before": %d, "after": %d}`, slots["isp"], slots["isp-after"]), "diff --by subscriber isp isp-after")
	for i, file := range []string{"before.tgz", "after.tgz"} {
		h.send("load", recorded.File(t, "../slow", file), uint64(96+i))
	}
	b.compare(t, h, `{"command": "top", "since": 96, "slot": 97}`, "top --since ../slow/before.tgz --from ../slow/after.tgz")
	for _, file := range []string{"arp-an.txt", "ndp-an.txt", "ifconfig-a.txt"} {
		h.send("load", recorded.File(t, "edge", file), 98)
	}
	b.compare(t, h, `{"command": "list", "slot": 98}`, "list --from edge/arp-an.txt --from edge/ndp-an.txt --from edge/ifconfig-a.txt")
	for _, file := range []string{"arp.bin", "iflist.bin"} {
		h.send("load", recorded.File(t, "edge", file), 99)
	}
	b.compare(t, h, `{"command": "list", "slot": 99, "interface": ["ngeth*"], "sort": "-ip"}`, "list --from edge/arp.bin --from edge/iflist.bin -i ngeth* --sort -ip")
}

func (b *builds) testBadInput(t *testing.T, h *host) {
	capture := b.capture(t, "edge")
	h.send("load", capture, 0)
	for want, r := range map[string]reply{
		"not a capture":       h.send("load", []byte("hello, world"), 0),
		"the file is empty":   h.send("load", nil, 0),
		"are both":            h.send("load", capture, 0),
		"cut short":           h.send("load", capture[:len(capture)/2], 1),
		"at byte 2":           h.send("query", []byte("{]")),
		`no key "interfaces"`: h.send("query", []byte(`{"command": "list", "interfaces": []}`)),
		"slot 7 is empty":     h.send("query", []byte(`{"command": "list", "slot": 7}`)),
		"needs two slots":     h.send("query", []byte(`{"command": "diff"}`)),
		"not inside a buffer": h.read(h.call("load", 0, 1<<31, 1<<30)),
	} {
		if r.Status != 2 || r.Error == nil || !strings.Contains(*r.Error, want) {
			t.Errorf("want %q, got %+v", want, r)
		}
	}
	h.call("free", 12345)
	if h.call("alloc", 1<<32-1) != 0 {
		t.Error("4 GiB were handed out")
	}
	b.compare(t, h, `{"command": "list"}`, "list --from edge")
}

func (b *builds) testMemory(t *testing.T, h *host) {
	capture := b.capture(t, "edge")
	var settled uint32
	for i := range 1000 {
		if h.send("load", capture, 0).Status != 0 || h.send("query", []byte(`{"command": "list"}`)).Status != 0 {
			t.Fatalf("round %d failed", i)
		}
		h.call("drop", 0)
		if i == 100 {
			settled = h.instance.Memory().Size()
		}
	}
	size := h.instance.Memory().Size()
	t.Logf("memory went from %d to %d bytes", settled, size)
	if size > settled+4<<20 {
		t.Fail()
	}
}

func (b *builds) testExamples(t *testing.T, plugin string) {
	capture, examples := filepath.Join(b.folder, "edge.tgz"), filepath.Join(recorded.Root(), "docs", "examples")
	must(t, os.WriteFile(capture, b.capture(t, "edge"), 0o600))
	for name, argv := range map[string][]string{
		"go": {b.build(t, "gohost.exe", filepath.Join(examples, "gohost"))}, "node": {"node", filepath.Join(examples, "host.mjs")},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath(argv[0]); err != nil && os.Getenv("CI") == "" {
				t.Skip(err)
			}
			got := runProgram(t, nil, append(argv, plugin, capture, `{"command": "list", "args": "100.64.1.2"}`)...)
			if got.status != 0 || !strings.Contains(got.stdout, `"node":"ngeth1","node_id":"0000000d","node_type":"eiface","trunk":"epair0a","tags":[100,11]`) {
				t.Errorf("%+v", got)
			}
		})
	}
}
