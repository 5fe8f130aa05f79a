package main

import (
	"fmt"
	"time"
)

// progress shows on a terminal, from the first second on, what is being done.
// The function that it returns wipes the line.
func (s *session) progress(doing func() string) (stop func()) {
	if !isTerminal(s.stderr) {
		return func() {}
	}
	done, wiped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(wiped)
		const wipe = "\r\x1b[K"
		start, shown := time.Now(), false
		for wait := time.Second; ; wait = time.Second / 4 {
			select {
			case <-time.After(wait):
				fmt.Fprintf(s.stderr, "%sngarp: %s (%d s)\r", wipe, doing(), int(time.Since(start).Seconds()))
				shown = true
			case <-done:
				if shown {
					fmt.Fprint(s.stderr, wipe)
				}
				return
			}
		}
	}()
	return func() {
		close(done)
		<-wiped
	}
}
