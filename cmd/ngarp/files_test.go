//go:build unix

package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/synth"
	"github.com/ngarp/ngarp/internal/watchlog"
)

func TestOnlyAnEmptyFileOrOneOfItsKindIsWritten(t *testing.T) {
	const log = `{"time":"2026-01-02T03:04:05.000Z","event":"beat"}` + "\n"
	ours := map[string]string{"metrics": runOn(edgeKernel(t), nil, "metrics").stdout, "capture": runOn(edgeKernel(t), nil, "capture", "-").stdout, "watch": log}
	others := []string{
		"? (192.0.2.1) at 02:00:00:00:00:01 on ix0 permanent [ethernet]\n",
		"ngarp_watch_enable=YES\n",
		"# HELP node_load1 Load.\nnode_load1 0\n",
		ours["metrics"] + "node_load1 0\n",
		"Jan  2 00:00:00 r newsyslog[7]: logfile turned over\nJan  2 00:00:01 r sshd[8]: started\n",
		`{"time":"2026-01-02T03:04:05.000Z","level":"INFO","msg":"started"}` + "\n",
		strings.Repeat("\x00", 64<<10) + "a disk image",
		string(synth.Tar(synth.QinQ(1, 1).Files())),
		ours["metrics"], ours["capture"], ours["watch"],
	}
	for command, own := range ours {
		for _, before := range append(others, "") {
			path, fake := filepath.Join(t.TempDir(), "file"), edgeKernel(t)
			must(t, os.WriteFile(path, []byte(before), 0o600))
			var complaint string
			if command != "watch" {
				complaint = runOn(fake, nil, command, "--no-probe", path).stderr
			} else if file, err := watchlog.Open(path, func(string) {}); err != nil {
				complaint = err.Error()
			} else {
				must(t, file.Close())
			}
			after, err := os.ReadFile(path)
			must(t, err)
			isSpared := strings.Contains(complaint, path+": it holds something else") && string(after) == before && len(fake.Calls) == 0
			if mayWrite := before == "" || before == own; mayWrite && complaint != "" || !mayWrite && !isSpared {
				t.Errorf("%s on %.60q: %q, after %d kernel calls", command, before, complaint, len(fake.Calls))
			}
		}
	}
}

func TestNoCommandWritesWhereAnotherUserChose(t *testing.T) {
	giveAway := func(t *testing.T, path string) {
		t.Helper()
		if os.Geteuid() != 0 {
			t.Skip("only root can give a file away")
		}
		const otherUser = 12345
		must(t, os.Lchown(path, otherUser, otherUser))
	}
	// Each plants something at path, which is in a sticky folder that all can write to.
	for name, plant := range map[string]func(t *testing.T, path, victim string) string{
		"their link": func(t *testing.T, path, victim string) string {
			must(t, os.Symlink(victim, path))
			giveAway(t, path)
			return path
		},
		"their link to a folder": func(t *testing.T, path, victim string) string {
			must(t, os.Symlink(filepath.Dir(victim), path))
			giveAway(t, path)
			return path + "/new"
		},
		"our link to their link": func(t *testing.T, path, victim string) string {
			must(t, os.Symlink(victim+".new", path+"2"))
			giveAway(t, path+"2")
			must(t, os.Symlink(path+"2", path))
			return path
		},
		"our link where they can move it": func(t *testing.T, path, victim string) string {
			must(t, os.Symlink(victim, path))
			must(t, os.Chmod(filepath.Dir(path), 0o777))
			return path
		},
		"a hard link": func(t *testing.T, path, victim string) string {
			must(t, os.Link(victim, path))
			return path
		},
		"their file": func(t *testing.T, path, _ string) string {
			must(t, os.WriteFile(path, nil, 0o600))
			giveAway(t, path)
			return path
		},
		"their pipe": func(t *testing.T, path, _ string) string {
			must(t, syscall.Mkfifo(path, 0o600))
			giveAway(t, path)
			return path
		},
	} {
		t.Run(name, func(t *testing.T) {
			shared, victim := t.TempDir(), filepath.Join(t.TempDir(), "victim")
			must(t, os.Chmod(shared, 0o777|os.ModeSticky))
			must(t, os.WriteFile(victim, nil, 0o600))
			path := plant(t, filepath.Join(shared, "out"), victim)
			for _, args := range [][]string{{"metrics", path}, {"capture", path}, {"watch", "--log", path}} {
				got := runOn(edgeKernel(t), nil, args...)
				if got.status != 2 || !strings.Contains(got.stderr, "another") {
					t.Errorf("%s: %+v", args[0], got)
				}
			}
			content, err := os.ReadFile(victim)
			must(t, err)
			if beside, err := os.ReadDir(filepath.Dir(victim)); len(content) > 0 || len(beside) != 1 {
				t.Errorf("the victim has %d bytes, and its folder %v, %v", len(content), beside, err)
			}
		})
	}
}

func TestANewFileInASharedFolderIsPrivate(t *testing.T) {
	shared := t.TempDir()
	must(t, os.Mkdir(shared+"/below", 0o700))
	must(t, os.Chmod(shared, 0o777))
	fake := edgeKernel(t)
	t.Chdir(shared + "/below")
	if got := runOn(fake, nil, "capture", "../below/capture"); got.status != 0 {
		t.Fatalf("%+v", got)
	}
	log, err := watchlog.Open("log", func(string) {})
	must(t, err)
	must(t, log.Close())
	for _, name := range []string{"capture", "log"} {
		info, err := os.Stat(name)
		must(t, err)
		if info.Mode() != 0o600 {
			t.Errorf("the %s has mode %v", name, info.Mode())
		}
	}
}

func TestADescriptorIsWrittenTo(t *testing.T) {
	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	path := fmt.Sprint("/dev/fd/", writer.Fd())
	if _, err := os.Stat(path); err != nil {
		t.Skip(err)
	}
	got := run("metrics", path, "--from", recorded.Path("edge"))
	must(t, writer.Close())
	if text, err := io.ReadAll(reader); got.status != 0 || string(text) != run("metrics", "--from", recorded.Path("edge")).stdout {
		t.Errorf("%+v, and the pipe gave %q, %v", got, text, err)
	}
}

func TestALogHasOneWriterThroughARotation(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "log")
	first, err := watchlog.Open(path, func(string) {})
	must(t, err)
	for _, step := range []func() error{
		first.Reopen,
		func() error { return os.Rename(path, path+".0") },
		func() error { return os.WriteFile(path, nil, 0o640) },
		first.Reopen,
	} {
		must(t, step())
		if _, err := watchlog.Open(path, func(string) {}); err == nil || !strings.Contains(err.Error(), "another ngarp watch") {
			t.Fatalf("a second writer got %v", err)
		}
	}
	must(t, os.Rename(path, path+".1"))
	if _, err := watchlog.Open(path+".1", func(string) {}); err == nil {
		t.Error("a second writer got the file by its new name")
	}
	must(t, os.Link(path+".0", path))
	if first.Reopen() == nil {
		t.Error("a hard link was opened after a rotation")
	}
	must(t, os.Remove(path))
	must(t, first.Close())
	second, err := watchlog.Open(path, func(string) {})
	must(t, err)
	must(t, second.Close())
	if left, err := filepath.Glob(folder + "/.*"); len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestAChildThatCannotEndIsAbandoned(t *testing.T) {
	var stdout, stderr bytes.Buffer
	s := &session{stdout: &stdout, stderr: &stderr, timeout: time.Minute}
	must(t, s.relay(exec.Command("sh", "-c", "echo out; echo err >&2; exit 2")))
	if s.status != 2 || stdout.String() != "out\n" || stderr.String() != "err\n" {
		t.Errorf("status %d, %q, %q", s.status, &stdout, &stderr)
	}

	// cat outlives the killed shell and keeps its output open, as a thread that sleeps in the kernel does.
	reader, writer, err := os.Pipe()
	must(t, err)
	defer reader.Close()
	defer writer.Close()
	stuck := exec.Command("sh", "-c", "cat; true")
	stuck.Stdin, s.timeout = reader, 100*time.Millisecond
	if err := s.relay(stuck); err == nil || err.Error() != "timed out after 100ms" {
		t.Errorf("got %v", err)
	}
}
