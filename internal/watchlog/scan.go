package watchlog

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// These give the start of every line that [Record.AppendTo] writes.
const (
	timeKey = `{"time":"`
	kindKey = `","event":"`
	timeEnd = len(timeKey) + len("2006-01-02T15:04:05.000Z")
	kindAt  = timeEnd + len(kindKey)
	beatEnd = string(Beat) + `"}`
)

const (
	// longestLine is far more than the kernel's longest description takes.
	longestLine = 128 << 10
	// diskSector is the smallest hole of zeros that a crash can leave in a file. A
	// shorter line cannot hide one.
	diskSector = 512
)

var (
	errCut     = errors.New("the line is cut short, as by a crash or a full disk")
	errTooLong = fmt.Errorf("the line is longer than %d bytes", longestLine)
)

// Visitor takes the lines of a log, which count from 1. A record is valid only during the call.
type Visitor interface {
	Record(line int, r *Record) error
	// Damage is told of each line that is no record, and that may have been one.
	Damage(line int, cause error)
}

// Scan reads a log in constant memory. It decodes the marks and the lines that
// pass the filter, and only checks the shape of the others. It ends at the
// visitor's first error, or at a start mark of a format that it does not know.
// It returns how many lines looked like records.
func Scan(log io.Reader, filter *LineFilter, visitor Visitor) (count int, err error) {
	lines := bufio.NewReaderSize(log, longestLine)
	var record Record
	for number := 1; ; number++ {
		line, readErr := lines.ReadSlice('\n')
		if errors.Is(readErr, bufio.ErrBufferFull) {
			visitor.Damage(number, errTooLong)
		}
		for errors.Is(readErr, bufio.ErrBufferFull) {
			line = nil
			_, readErr = lines.ReadSlice('\n')
		}
		if len(line) > kindAt && line[0] == '{' {
			count++
		}
		switch found, damage := record.read(line, filter); {
		case damage != nil:
			visitor.Damage(number, damage)
		case !found:
		case record.Kind == Start && record.Format > Version:
			return count, fmt.Errorf("line %d: the log has format %d, and this ngarp reads format %d; use a newer ngarp", number, record.Format, Version)
		default:
			if err := visitor.Record(number, &record); err != nil {
				return count, err
			}
		}
		if readErr != nil {
			if !errors.Is(readErr, io.EOF) {
				return count, fmt.Errorf("line %d: %w", number, readErr)
			}
			return count, nil
		}
	}
}

// read reports whether a line is a record that is wanted, and if so decodes it.
func (r *Record) read(line []byte, filter *LineFilter) (found bool, damage error) {
	line = trimLine(line)
	if isAsWritten(line) {
		kind, rest, _ := bytes.Cut(line[kindAt:], []byte(`"`))
		switch {
		case string(line[kindAt:]) == beatEnd:
			// A quiet router's log is mostly beats, so those are read without the JSON decoder.
			*r = Record{Kind: Beat}
			if r.Time.UnmarshalText(line[len(timeKey):timeEnd]) == nil {
				return true, nil
			}
		case !isAlwaysDecoded(Kind(kind)) && !filter.passes(rest):
			return false, nil
		}
	} else if len(line) == 0 || isFromNewsyslog(line) {
		return false, nil
	}
	*r = Record{}
	switch err := json.Unmarshal(line, r); {
	case err != nil && line[0] == '{' && line[len(line)-1] != '}':
		return false, errCut
	case err != nil:
		return false, fmt.Errorf("the line is damaged: %w", err)
	case r.Time.IsZero() || r.Kind == "":
		return false, errors.New(`the line lacks "time" or "event"`)
	case r.Kind == Start && r.Format < 1:
		return false, errors.New(`the start mark lacks "format"`)
	}
	return true, nil
}

// trimLine drops what an editor may have put around a record. It changes nothing inside one.
func trimLine(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))) }

func isAlwaysDecoded(k Kind) bool { return k.IsMark() || k == Unsure || k == Flapping }

// isAsWritten reports whether a line has the shape that [Record.AppendTo] gives it.
// A second brace may be the start of another line that was joined to a cut one.
func isAsWritten(line []byte) bool {
	return len(line) > kindAt && len(line) < diskSector && line[len(line)-1] == '}' &&
		string(line[:len(timeKey)]) == timeKey && string(line[timeEnd:kindAt]) == kindKey && bytes.IndexByte(line[1:], '{') < 0
}

// isFromNewsyslog recognizes the note that newsyslog(8) adds to a file unless its rule has the B flag.
func isFromNewsyslog(line []byte) bool {
	return line[0] != '{' && bytes.Contains(line, []byte(" newsyslog")) && bytes.Contains(line, []byte(" logfile "))
}

// HeadSize is how much of the start of a file [Recognize] needs.
const HeadSize = 4 << 10

// Recognize reports whether a file's start is that of a log, or of the output of
// "watch -o jsonl". An empty file is a log that has just been rotated.
func Recognize(head []byte) bool {
	if len(head) < len(timeKey) {
		return bytes.HasPrefix([]byte(timeKey), bytes.TrimSpace(head))
	}
	for line := range bytes.Lines(head) {
		line = trimLine(line)
		isEvent := bytes.HasPrefix(line, []byte("{")) && bytes.Contains(line, []byte(`"time"`)) && bytes.Contains(line, []byte(`"event"`))
		if isEvent || bytes.HasPrefix(line, []byte(timeKey)) || len(line) > 0 && isFromNewsyslog(line) {
			return true
		}
	}
	return false
}
