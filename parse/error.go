package parse

import (
	"errors"
	"fmt"
)

// An [Error] wraps one of these causes, which [errors.Is] can tell apart.
var (
	// ErrTruncated means that the dump was cut short.
	ErrTruncated = errors.New("the data ends inside a message")
	// ErrMalformed means that a message contradicts itself or its format.
	ErrMalformed = errors.New("malformed message")
	// ErrWrongABI means that a message fits only the ABI that was not asked for.
	ErrWrongABI = errors.New("wrong ABI")
)

// Error is a fault in a dump. Every message before Offset is whole.
type Error struct {
	Offset int   // Offset is where the message at fault starts in the dump.
	Err    error // Err is the cause.
}

// Error returns the offset and the cause as text.
func (e *Error) Error() string { return fmt.Sprintf("offset %d: %v", e.Offset, e.Err) }

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

func truncated(offset, need, have int) *Error {
	return &Error{offset, fmt.Errorf("%w: it needs %d bytes, %d are left", ErrTruncated, need, have)}
}

func malformed(offset int, format string, args ...any) *Error {
	return &Error{offset, fmt.Errorf("%w: %s", ErrMalformed, fmt.Sprintf(format, args...))}
}
