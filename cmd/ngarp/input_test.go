package main

import (
	"bytes"
	"encoding/binary"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

func TestACutCaptureIsNeverASmallerTable(t *testing.T) {
	files := synth.QinQ(3, 1).Files()
	plain := synth.Tar(files)
	for _, whole := range [][]byte{plain[:len(plain)-512], synth.Gzip(plain)} {
		want := runOn(nil, whole, "list", "-o", "jsonl", "--from", "-")
		for size := 0; size < len(whole); size += 1 + len(whole)/1000*32 {
			got := runOn(nil, whole[:size], "list", "-o", "jsonl", "--from", "-")
			if got.status != 2 || !strings.Contains(got.stderr, "ngarp: stdin") {
				t.Fatalf("cut to %d of %d bytes: %+v", size, len(whole), got)
			}
			checkNothingIsWrong(t, got.stdout, want.stdout)
		}
	}
	packed := synth.Gzip(plain)
	for at := 10; at < len(packed); at += 7 {
		flipped := bytes.Clone(packed)
		flipped[at] ^= 0x10
		if got := runOn(nil, flipped, "list", "--from", "-"); got.status != 2 && got != runOn(nil, packed, "list", "--from", "-") {
			t.Fatalf("with byte %d changed: %+v", at, got)
		}
	}
}

func TestBadArchives(t *testing.T) {
	files := synth.QinQ(3, 1).Files()
	with := func(name string, data []byte) []byte {
		changed := maps.Clone(files)
		changed[name] = data
		return synth.Tar(changed)
	}
	for want, data := range map[string][]byte{
		"not a capture, a kernel dump, or UTF-8 text":   synth.Gzip(synth.Tar(nil)),
		"not a capture: it holds no arp.bin":            synth.Tar(map[string][]byte{"notes.txt": {1}}),
		"compressed twice":                              synth.Gzip(synth.Gzip(files["arp.bin"])),
		"format version 99, and this ngarp reads up to": with("meta.json", []byte(`{"format_version": 99, "uptime": "changed"}`)),
		"meta.json: line 2: uptime cannot be a JSON st": with("meta.json", []byte("{\n\"uptime\": \"5\"}")),
		"arp.bin: offset 1344: the file ends here":      with("meta.json", []byte(`{"members": {"arp.bin": 1568}}`)),
		"iflistl.bin: the file is missing":              synth.Tar(map[string][]byte{"arp.bin": nil, "meta.json": []byte(`{"members": {"iflistl.bin": 1}}`)}),
		"this is an interface list, not an ARP dump":    with("arp.bin", files["iflist.bin"]),
		"iflist.bin: offset 0: the file is empty":       with("iflist.bin", nil),
		"netgraph.bin: offset 0: the data ends":         with("netgraph.bin", files["netgraph.bin"][:100]),
		"links.json: line 1":                            with("links.json", []byte("[{]")),
		"are both an ARP dump":                          with("other/arp.bin", nil),
	} {
		for _, command := range []string{"list", "capture -", "inspect", "check"} {
			got := runOn(nil, data, append(strings.Fields(command), "--from", "-")...)
			if got.status != 2+strings.Count(command, "check") || !strings.Contains(got.stderr, want) || command == "capture -" && got.stdout != "" {
				t.Errorf("%s should say %q: status %d, %s", command, want, got.status, got.stderr)
			}
		}
	}
}

// endless is a stream that repeats itself, and counts what was read.
type endless struct {
	pattern []byte
	read    int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.pattern[e.read%len(e.pattern):])
	e.read += n
	return n, nil
}

func TestLargeInputIsRefusedInBoundedMemory(t *testing.T) {
	record := recorded.File(t, "edge", "arp.bin")
	bomb := synth.Gzip(bytes.Repeat(record, 8000))
	lying := binary.LittleEndian.AppendUint32(bytes.Clone(bomb[:len(bomb)-4]), 224)
	for _, data := range [][]byte{bomb, lying, synth.Tar(map[string][]byte{"arp.bin.gz": bomb}), synth.Gzip(synth.Tar(map[string][]byte{"arp.bin": make([]byte, 9<<20)}))} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := runOn(nil, data, "list", "--max-input", "8M", "--from", "-")
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, "limit of 8388608 bytes; raise it with --max-input") || used > 8<<20+raceBytes {
			t.Errorf("%d bytes allocated: %+v", used, got)
		}
	}
	for pattern, most := range map[string]int{"\x00": 200 << 10, string(record): 9 << 20} {
		stream := &endless{pattern: bytes.Repeat([]byte(pattern), 100)}
		s := &session{stdin: stream, stdout: new(bytes.Buffer), stderr: new(bytes.Buffer)}
		if status := s.run([]string{"ngarp", "list", "--from", "-", "--max-input", "8MiB"}); status != 2 || stream.read > most {
			t.Errorf("status %d after %d bytes of an endless stream", status, stream.read)
		}
	}
}

func TestTextAsPeopleSaveIt(t *testing.T) {
	asUTF16 := func(text string) (out []byte) {
		for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
			out = binary.LittleEndian.AppendUint16(out, unit)
		}
		return out
	}
	for command, text := range map[string]string{
		"nodes --all --from -":    "[root@router ~]# ngctl list -l\n" + string(recorded.File(t, "edge", "ngctl-list-l.txt")) + "[root@router ~]# ",
		"iface batch --dry-run -": "# VLANs\ncreate vlan7 vlan 7 vlandev ix0\n\nset vlan7 description \"Café 7\" # why\n",
	} {
		want := runOn(nil, []byte(text), strings.Fields(command)...)
		crlf := strings.ReplaceAll(text, "\n", "\r\n")
		for _, saved := range [][]byte{[]byte("\ufeff" + crlf), []byte(strings.ReplaceAll(text, "\n", "\r")), asUTF16(crlf), []byte(strings.ReplaceAll(text, "  ", "\t"))} {
			if got := runOn(nil, saved, strings.Fields(command)...); got != want || got.status != 0 {
				t.Errorf("%s on %.40q: %+v", command, saved, got)
			}
		}
	}
}

func TestACaptureReplacesAFileWholeOrNotAtAll(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "router.tgz")
	earlier := run("capture", "-", "--from", recorded.Path("edge")).stdout
	must(t, os.WriteFile(path, []byte(earlier), 0o644))
	if got := runOn(nil, recorded.File(t, "edge", "arp.bin")[:300], "capture", path, "--from", "-"); got.status != 2 {
		t.Errorf("a damaged dump was packed: %+v", got)
	}
	if kept, _ := os.ReadFile(path); string(kept) != earlier {
		t.Errorf("the earlier file now holds %.20q", kept)
	}

	if got := run("capture", path, "--from", recorded.Path("edge-after"), "--routes"); got != (result{}) {
		t.Fatalf("%+v", got)
	}
	info, err := os.Stat(path)
	must(t, err)
	if left, _ := os.ReadDir(folder); len(left) != 1 || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode %v, beside %v", info.Mode(), left)
	}
	for _, row := range run("inspect", "--summary", "-o", "json", path).rows(t)[1:] {
		_, member, _ := strings.Cut(row.text("file"), ": ")
		if row["bytes"] != float64(len(recorded.File(t, "edge-after", member))) {
			t.Errorf("%s changed size: %v", member, row)
		}
	}
	if _, err := os.Stat("/dev/full"); err == nil && runtime.GOOS == "linux" {
		if got := run("capture", "/dev/full", "--from", path); got.status != 2 || !slices.Contains(strings.Fields(got.stderr), "space") {
			t.Errorf("on a full disk: %+v", got)
		}
	}
}
