package watchlog

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
)

// These give the start of every line that [Record.AppendTo] writes.
const (
	timeKey  = `{"time":"`
	kindKey  = `","event":"`
	timeSize = len("2006-01-02T15:04:05.000Z")
	timeEnd  = len(timeKey) + timeSize
	kindAt   = timeEnd + len(kindKey)
	beatEnd  = string(Beat) + `"}`
	// confirmedKey is what follows the time of a beat that confirms.
	confirmedKey = kindKey + string(Beat) + `","confirmed":"`
)

const (
	// longestLine is far more than the kernel's longest description takes.
	longestLine = 128 << 10
	// usualLine is more than most lines take.
	usualLine = 512
)

var (
	errCut     = errors.New("the line is cut short, as by a crash or a full disk")
	errBareCR  = errors.New(`the lines end in a carriage return alone; convert them with tr '\r' '\n'`)
	errTooLong = fmt.Errorf("the line is longer than %d bytes", longestLine)
)

// Visitor takes the lines of a log, which count from 1. A record is valid only during the call.
type Visitor interface {
	Record(line int, r *Record) error
	// Damage is told of each line that is no record, and that may have been one.
	Damage(line int, cause error)
}

// Scan reads a log in constant memory. It leaves out only the lines that it has checked to be sound and that the filter
// does not pass. It ends at the visitor's first error, or at a start mark of a format that it does not know.
// It returns how many lines looked like records.
func Scan(log io.Reader, filter *LineFilter, visitor Visitor) (count int, err error) {
	lines := bufio.NewReaderSize(log, longestLine)
	var record Record
	skim := &skimmer{filter: filter}
	for number := 1; ; number++ {
		line, readErr := lines.ReadSlice('\n')
		if errors.Is(readErr, bufio.ErrBufferFull) {
			visitor.Damage(number, causeOf(line, errTooLong))
		}
		for errors.Is(readErr, bufio.ErrBufferFull) {
			line = nil
			_, readErr = lines.ReadSlice('\n')
		}
		if len(line) > kindAt && line[0] == '{' {
			count++
		}
		switch found, damage := record.read(line, skim); {
		case damage != nil:
			visitor.Damage(number, causeOf(line, damage))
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

// causeOf tells a damaged line from many sound ones with the wrong line ends.
func causeOf(line []byte, damage error) error {
	if bytes.Contains(line, []byte("\r{")) {
		return errBareCR
	}
	return damage
}

// read reports whether a line is a record that is wanted, and if so decodes it.
func (r *Record) read(line []byte, skim *skimmer) (found bool, damage error) {
	line = trimLine(line)
	switch {
	case len(line) == 0 || skim.canSkip(line) || isFromNewsyslog(line):
		return false, nil
	case r.readBeat(line):
		return true, nil
	}
	damage = r.decode(line)
	return damage == nil, damage
}

// readBeat reads a beat without the JSON decoder, since a quiet router's log has little else.
func (r *Record) readBeat(line []byte) bool {
	if !startsAsWritten(line) {
		return false
	}
	*r = Record{Kind: Beat}
	if string(line[kindAt:]) != beatEnd {
		rest, hasKey := bytes.CutPrefix(line[timeEnd:], []byte(confirmedKey))
		confirmed, hasEnd := bytes.CutSuffix(rest, []byte(`"}`))
		if !hasKey || !hasEnd || r.Confirmed.UnmarshalText(confirmed) != nil {
			return false
		}
	}
	return r.Time.UnmarshalText(line[len(timeKey):timeEnd]) == nil
}

// trimLine drops what an editor may have put around a record. It changes nothing inside one.
func trimLine(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))) }

// startsAsWritten reports whether a line has its time and its kind where [Record.AppendTo] puts them.
func startsAsWritten(line []byte) bool {
	return len(line) > kindAt && string(line[:len(timeKey)]) == timeKey && string(line[timeEnd:kindAt]) == kindKey
}

// isFromNewsyslog recognizes the note that newsyslog(8) adds to a file unless its rule has the B flag.
// A note that has lost its line end hides a record, and so is damage.
func isFromNewsyslog(line []byte) bool {
	return !bytes.ContainsRune(line, '{') && bytes.Contains(line, []byte(" newsyslog")) && bytes.Contains(line, []byte(" logfile "))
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
