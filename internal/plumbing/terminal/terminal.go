// Package terminal lets a program fill a terminal's window and read single keys, and puts the terminal back as it was.
package terminal

import (
	"errors"
	"os"
	"os/signal"
	"strings"
	"sync"

	"golang.org/x/term"
)

// These are ANSI escape sequences.
const (
	// takeOver switches to the alternate screen, hides the cursor, and keeps long lines from wrapping. handBack undoes that.
	takeOver  = "\x1b[?1049h\x1b[?25l\x1b[?7l"
	handBack  = "\x1b[?7h\x1b[?25h\x1b[?1049l"
	home      = "\x1b[H"
	eraseLine = "\x1b[K"
)

// These keys arrive as bytes, since a terminal in raw mode sends no signals.
const (
	ControlC         = 0x03
	ControlZ         = 0x1a
	ControlBackslash = 0x1c
)

// Terminal is a window that has been taken over.
type Terminal struct {
	// Keys has each byte that is typed, and is closed when the terminal hangs up.
	Keys chan byte
	// Resized tells that the window has another size.
	Resized chan os.Signal
	// StopAsked tells that another program asks this one to stop. Call [Terminal.Suspend] then.
	StopAsked chan os.Signal
	// Continued tells that the program was stopped and goes on. Call [Terminal.Resume] then.
	Continued chan os.Signal

	in, out *os.File
	before  *term.State
	mu      sync.Mutex
	held    bool
}

// Is reports whether a file is a terminal.
func Is(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// CanOpen reports whether both files are terminals that can show a whole screen.
func CanOpen(in, out *os.File) bool {
	return Is(in) && Is(out) && os.Getenv("TERM") != "dumb"
}

// Open takes a terminal over, until [Terminal.Close].
func Open(in, out *os.File) (*Terminal, error) {
	before, err := term.GetState(int(in.Fd()))
	if err != nil {
		return nil, err
	}
	t := &Terminal{Keys: make(chan byte), in: in, out: out, before: before}
	t.Resized, t.StopAsked, t.Continued = make(chan os.Signal, 1), make(chan os.Signal, 1), make(chan os.Signal, 1)
	if err := t.Resume(); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	t.notify()
	go t.readKeys()
	return t, nil
}

func (t *Terminal) readKeys() {
	defer close(t.Keys)
	for key := make([]byte, 1); ; t.Keys <- key[0] {
		if _, err := t.in.Read(key); err != nil {
			return
		}
	}
}

// Resume takes the terminal over again, since a shell sets its own modes while the program is stopped.
func (t *Terminal) Resume() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	_, err := term.MakeRaw(int(t.in.Fd()))
	if err != nil {
		return err
	}
	t.held = true
	_, err = t.out.WriteString(takeOver)
	return err
}

func (t *Terminal) release() error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.held {
		return nil
	}
	t.held = false
	_, err := t.out.WriteString(handBack)
	return errors.Join(err, term.Restore(int(t.in.Fd()), t.before))
}

// Suspend hands the terminal back and stops the program. It returns when the program goes on.
func (t *Terminal) Suspend() error { return t.handBackDuring(t.stopProgram) }

// SuspendJob is like [Terminal.Suspend], and stops the shell's whole job, as Control-Z does.
func (t *Terminal) SuspendJob() error { return t.handBackDuring(t.stopJob) }

func (t *Terminal) handBackDuring(stop func() error) error {
	if err := t.release(); err != nil {
		return err
	}
	return errors.Join(stop(), t.Resume())
}

// Close puts the terminal back as it was. Any goroutine may call it, and more than once.
func (t *Terminal) Close() error {
	signal.Stop(t.Resized)
	signal.Stop(t.StopAsked)
	signal.Stop(t.Continued)
	return t.release()
}

// CloseWith is [Terminal.Close], and then prints lines that stay, with room for a prompt below them.
func (t *Terminal) CloseWith(linesFor func(width, height int) ([]string, error)) error {
	width, height := t.size()
	lines, err := linesFor(width, height-1)
	if err := errors.Join(err, t.Close()); err != nil {
		return err
	}
	_, err = t.out.WriteString(strings.Join(lines, "\n") + "\n")
	return err
}

func (t *Terminal) size() (width, height int) {
	const usualWidth, usualHeight = 80, 24
	width, height, err := term.GetSize(int(t.out.Fd()))
	if err != nil || width == 0 || height == 0 {
		return usualWidth, usualHeight // A serial console does not know its size.
	}
	return width, height
}

// Draw fills the window with the lines that a function returns for its size.
func (t *Terminal) Draw(linesFor func(width, height int) ([]string, error)) error {
	width, height := t.size()
	lines, err := linesFor(width, height)
	if err != nil {
		return err
	}
	window := make([]string, height)
	copy(window, lines)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.held {
		_, err = t.out.WriteString(home + eraseLine + strings.Join(window, "\r\n"+eraseLine))
	}
	return err
}
