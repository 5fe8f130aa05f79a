package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/ngarp/ngarp/internal/kernel"
)

const (
	topArgs, topFault = "NGARP_TEST_TOP", "NGARP_TEST_TOP_FAULT"
	tookOver, handed  = "\x1b[?1049h", "\x1b[?25h\x1b[?1049l"
)

// init turns the test program into ngarp on a busy router whose clock keeps real time, if [startTop] has started it.
func init() {
	if os.Getenv(topArgs) == "" {
		return
	}
	fake, r := busyKernel(new(testing.T), 40)
	r.Named("ngeth39").Description = "\x1b[2J" + strings.Repeat("寬", 60)
	fake.Become(r)
	count, waits := fake.Meanwhile, 0
	fake.Meanwhile = func(d time.Duration) {
		time.Sleep(d)
		count(d)
		if d > 0 {
			waits++
		}
		switch os.Getenv(topFault) {
		case fmt.Sprint("signal ", waits):
			_ = syscall.Kill(os.Getpid(), syscall.SIGINT) // The test fails if no signal comes.
			time.Sleep(time.Second)
		case "panic":
			panic("a fault in the sampler")
		case "error":
			fake.Before = func(string) error { return kernel.EPERM }
		}
	}
	s := &session{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, openKernel: func() (*kernel.Kernel, error) { return kernel.New(fake), nil }}
	os.Exit(s.run(strings.Fields("ngarp top " + os.Getenv(topArgs))))
}

// pseudoTerminal is the user's side of a terminal that top runs on.
type pseudoTerminal struct {
	*testing.T
	master, slave *os.File
	program       *exec.Cmd
	modes         unix.Termios
	unread        string
}

func startTop(t *testing.T, args, fault string) *pseudoTerminal {
	t.Parallel()
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	must(t, err)
	must(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	must(t, err)
	p := &pseudoTerminal{T: t, master: os.NewFile(uintptr(fd), "master"), program: exec.Command(os.Args[0])}
	p.slave, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	p.resize(80, 12)
	p.modes = p.modesNow()
	p.program.Env = append(os.Environ(), "TERM=xterm", topArgs+"="+args, topFault+"="+fault)
	p.program.Stdin, p.program.Stdout, p.program.Stderr = p.slave, p.slave, p.slave
	p.program.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	must(t, p.program.Start())
	t.Cleanup(func() {
		_ = p.program.Process.Kill() // It has ended, unless the test failed.
		p.master.Close()
		p.slave.Close()
	})
	return p
}

func (p *pseudoTerminal) resize(width, height uint16) {
	must(p, unix.IoctlSetWinsize(int(p.slave.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Col: width, Row: height}))
}

func (p *pseudoTerminal) modesNow() unix.Termios {
	modes, err := unix.IoctlGetTermios(int(p.slave.Fd()), unix.TCGETS)
	must(p, err)
	return *modes
}

func (p *pseudoTerminal) press(keys string) {
	_, err := p.master.WriteString(keys)
	must(p, err)
}

// await reads up to the end of the first text that fits a pattern.
func (p *pseudoTerminal) await(pattern string) {
	p.Helper()
	must(p, p.master.SetReadDeadline(time.Now().Add(30*time.Second)))
	for sought, buf := regexp.MustCompile(pattern), make([]byte, 4096); ; {
		if at := sought.FindStringIndex(p.unread); at != nil {
			p.unread = p.unread[at[1]:]
			return
		}
		n, err := p.master.Read(buf)
		if err != nil {
			p.Fatalf("%v, awaiting %q in %q", err, pattern, p.unread)
		}
		p.unread += string(buf[:n])
	}
}

// ends checks that the program hands the terminal back, then says something, and exits.
func (p *pseudoTerminal) ends(says string, status int) {
	p.Helper()
	p.await(regexp.QuoteMeta(handed))
	p.await(says)
	if err := p.program.Wait(); err != nil && !errors.As(err, new(*exec.ExitError)) || p.program.ProcessState.ExitCode() != status {
		p.Errorf("it ended with %v, want status %d", err, status)
	}
	if p.modesNow() != p.modes {
		p.Error("the terminal's modes were not restored")
	}
}

// nextLine is a pattern for the rest of one line of the screen and the start of the next.
const nextLine = `[^\n]*\n\x1b\[K`

func TestTopOnATerminal(t *testing.T) {
	// After the first sample no other comes, so all that follows is the work of a key or a signal.
	p := startTop(t, "--interval 1h", "")
	p.await(`40 subscribers, in 780k, out 1M; by subscriber` + nextLine + `q quit` + nextLine + `INTERFACE +CIRCUIT` + nextLine + `ngeth1 +ix0:101.3 +1k +1M +acct-1\r\n`)
	// The description starts in column 43, and its escape, 15 wide characters and the mark fill the other 38.
	p.await(`^\x1b\[Kngeth39    ix0:101.41  39k      0         \\x1b\[2J寬{15}>\r\n`)
	p.press("i")
	p.await(`sort -rate_in(` + nextLine + `){3}ngeth39(` + nextLine + `){8}ngeth31 [^\n]*acct-31$`)
	p.resize(44, 5)
	p.await(`\x1b\[H(` + nextLine + `){2}INTERFACE  RATE_IN  RATE_OUT  DESCRIPTION(` + nextLine + `){2}ngeth38 [^\n]*acct-38$`)
	p.press("g")
	p.await(`ix0 +101 +40 +780k +1M`)
	p.press("\x1a")
	p.await(regexp.QuoteMeta(handed + tookOver))
	p.press("r")
	p.await("reading everything again")
	p.press("q")
	p.ends("", 0)
}

func TestTopRestoresTheTerminal(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGINT} {
		t.Run(signal.String(), func(t *testing.T) {
			p := startTop(t, "--interval 100ms", "")
			p.await("RATE_IN")
			must(t, p.program.Process.Signal(signal))
			p.ends("", 0)
		})
	}
	t.Run("control-C after a key that finds nobody", func(t *testing.T) {
		p := startTop(t, "acct-1 nobody", "")
		p.await(`\x1b\[K! no such subscriber`)
		p.press("\x03")
		p.ends("ngarp: no such subscriber", 1)
	})
	t.Run("count", func(t *testing.T) { startTop(t, "--interval 200ms --count 2", "").ends(`ngeth1 +ix0:101.3 +1k +1M`, 0) })
	t.Run("error", func(t *testing.T) { startTop(t, "--interval 100ms", "error").ends("ngarp: .*not permitted", 2) })
	t.Run("panic", func(t *testing.T) { startTop(t, "--interval 100ms", "panic").ends("a fault in the sampler", 2) })
}

func TestTopIsStoppedFromOutside(t *testing.T) {
	p := startTop(t, "--interval 1h", "")
	p.await("RATE_IN")
	for _, signal := range []syscall.Signal{syscall.SIGTSTP, syscall.SIGSTOP} {
		must(t, p.program.Process.Signal(signal))
		var status unix.WaitStatus
		_, err := unix.Wait4(p.program.Process.Pid, &status, unix.WUNTRACED, nil)
		must(t, err)
		if !status.Stopped() || signal == syscall.SIGTSTP && p.modesNow() != p.modes {
			t.Errorf("after %v it has the status %#x and the modes %+v", signal, status, p.modesNow())
		}
		must(t, unix.IoctlSetTermios(int(p.slave.Fd()), unix.TCSETS, &p.modes)) // A shell does this.
		must(t, p.program.Process.Signal(syscall.SIGCONT))
		p.await(regexp.QuoteMeta(tookOver))
		if p.modesNow() == p.modes {
			t.Errorf("after %v the terminal is not raw again", signal)
		}
	}
	p.press("q")
	p.ends("", 0)
}

func TestTopForgivesASignalOnlyAfterASample(t *testing.T) {
	for fault, want := range map[string]struct {
		pattern string
		status  int
	}{
		"signal 1": {`^ngarp: interrupted before the first sample`, 2},
		"signal 2": {`^\[\s+{"rate_in":2000}\s+\]`, 0},
	} {
		t.Run(fault, func(t *testing.T) {
			p := startTop(t, "-o json --columns rate_in --interval 200ms --count 9 acct-2", fault)
			p.await(want.pattern)
			if err := p.program.Wait(); p.program.ProcessState.ExitCode() != want.status {
				t.Errorf("it ended with %v, want status %d", err, want.status)
			}
		})
	}
}
