package ask

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/ngarp/ngarp/internal/plumbing/unpack"
	"github.com/ngarp/ngarp/internal/query/history"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/internal/view"
	"github.com/ngarp/ngarp/internal/watchlog"
	"github.com/ngarp/ngarp/router"
)

// History is the history command while it takes its inputs. It keeps none of them, so they can be of any number and size.
type History struct{ *history.Question }

// NewHistory checks a request.
func NewHistory(request history.Request, o Output) (History, error) {
	q, err := history.Prepare(request)
	return History{q}, errors.Join(err, checkKeys(view.Stays(), o))
}

// OpenLog returns the content of a stream if that is a log, compressed or not. If it is
// none, the log is nil, and whole gives the stream again from its start.
func OpenLog(stream io.Reader) (log, whole io.Reader) {
	source := bufio.NewReader(stream)
	if content := unpack.ByProgram(source); content != nil {
		return content, nil // No capture is packed in such a way.
	}
	taken := &recorder{Reader: source, isOn: true}
	if content, err := unpack.Reader(taken); err == nil {
		buffered := bufio.NewReaderSize(content, watchlog.HeadSize)
		if head, err := buffered.Peek(watchlog.HeadSize); watchlog.Recognize(head) && (len(head) > 0 || errors.Is(err, io.EOF)) {
			taken.isOn, taken.copy = false, nil
			return buffered, nil
		}
	}
	return nil, io.MultiReader(bytes.NewReader(taken.copy), source)
}

// recorder keeps a copy of what is read while it is on.
type recorder struct {
	io.Reader
	isOn bool
	copy []byte
}

func (r *recorder) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if r.isOn {
		r.copy = append(r.copy, p[:n]...)
	}
	return n, err
}

// AddCapture adds the one instant that a capture shows.
func (h History) AddCapture(ctx context.Context, r *router.Router) error {
	snap, err := r.Read(ctx, h.Need())
	if err != nil {
		return fmt.Errorf("%w; history reads logs of watch --log, and captures", err)
	}
	return h.AddSnapshot(snap)
}

// Report answers the question.
func (h History) Report() *Report {
	stays, outcome := h.Answer()
	return &Report{outcome, render.Rows[history.Stay]{Sheet: view.Stays(), Items: stays}}
}
