package unpack

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
)

// These are the first bytes of the formats that need another program.
const (
	xzMagic   = "\xfd7zXZ\x00"
	zstdMagic = "\x28\xb5\x2f\xfd"
)

// ByProgram returns the content of a stream in the format of xz(1) or zstd(1), or nil for any
// other. It runs that program, which FreeBSD always has. Go's libraries for the two formats
// build tables when the process starts, which would slow every command for the sake of this one.
func ByProgram(stream *bufio.Reader) io.Reader {
	magic, _ := stream.Peek(len(xzMagic)) // A shorter stream is not compressed, and a fault shows at the next read.
	switch {
	case bytes.HasPrefix(magic, []byte(xzMagic)):
		return run("xz", stream)
	case bytes.HasPrefix(magic, []byte(zstdMagic)):
		return run("zstd", stream)
	}
	return nil
}

// run returns what a program writes, and then an error with its message if it fails.
func run(program string, packed io.Reader) io.Reader {
	content, output := io.Pipe()
	var stderr strings.Builder
	cmd := exec.Command(program, "-dc")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = packed, output, &stderr
	go func() {
		err := cmd.Run()
		if _, ran := errors.AsType[*exec.ExitError](err); ran {
			err = fmt.Errorf("%s could not unpack it (%w): %s", program, err, strings.Join(strings.Fields(stderr.String()), " "))
		} else if err != nil {
			err = fmt.Errorf("it is packed with %[1]s, which cannot be run here; unpack it with %[1]s -d: %w", program, err)
		}
		output.CloseWithError(err)
	}()
	return content
}
