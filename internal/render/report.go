package render

import "io"

// Printer is any result that can be written in every format.
type Printer interface {
	Print(w io.Writer, o Options) error
}

// Rows is the typed rows of a question together with their columns. It is the
// one [Printer] that all questions use.
type Rows[R any] struct {
	Sheet *Sheet[R]
	Items []R
	// Text, if set, takes the place of the table unless columns are named. It is
	// for results that read better as cards, a tree or a status line.
	Text func(w io.Writer, o Options) error
	// Footer, if set, follows a table that has its header.
	Footer func(w io.Writer, o Options) error
}

// Print implements [Printer].
func (r Rows[R]) Print(w io.Writer, o Options) error {
	if o.Format == Table && r.Text != nil && len(o.Columns) == 0 {
		return r.Text(w, o)
	}
	if err := r.Sheet.Write(w, o, r.Items); err != nil {
		return err
	}
	if o.Format == Table && r.Footer != nil && !o.NoHeader {
		return r.Footer(w, o)
	}
	return nil
}
