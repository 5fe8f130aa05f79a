package parse

import (
	"errors"
	"fmt"
)

// The causes that an [Error] wraps.
var (
	ErrTruncated = errors.New("the data ends inside a message")
	ErrMalformed = errors.New("malformed message")
	ErrWrongABI  = errors.New("wrong ABI")
)

// Error is a fault in a dump. Every message before Offset is whole.
type Error struct {
	Offset int // of the first byte of the message at fault
	Err    error
}

func (e *Error) Error() string { return fmt.Sprintf("offset %d: %v", e.Offset, e.Err) }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

func truncated(offset, need, have int) *Error {
	return &Error{offset, fmt.Errorf("%w: it needs %d bytes, %d are left", ErrTruncated, need, have)}
}

func malformed(offset int, format string, args ...any) *Error {
	return &Error{offset, fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))}
}
