package stock

import (
	"fmt"
	"strconv"

	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
)

// The white space in this file is libxo's, to the byte.

func (l *listing) printIfJSON(text string) {
	if l.json {
		l.print(text)
	}
}

func (l *listing) begin() {
	list := "arp-cache"
	if l.Program == NDP {
		list = "neighbor-cache"
	}
	switch {
	case l.json && l.pretty:
		l.print(fmt.Sprintf("{\n  \"__version\": \"1\", \n  %q: {\n    %q: [", l.Program, list))
	case l.json:
		l.print(fmt.Sprintf(`{"__version": "1", %q: {%q: [`, l.Program, list))
	case l.Program == NDP:
		l.print(ndpHeader)
	}
}

func (l *listing) end() {
	if l.pretty {
		l.printIfJSON("\n    ]\n  }\n}\n")
	} else {
		l.printIfJSON("]}}\n")
	}
}

func (l *listing) appendObject(b []byte, e *entry) []byte {
	if l.rows > 0 {
		b = append(b, ',')
	}
	switch {
	case l.pretty:
		b = append(b, "\n      "...)
	case l.rows > 0:
		b = append(b, ' ')
	}
	o := object{buf: append(b, '{'), pretty: l.pretty}
	if l.Program == ARP {
		o.arpFields(e)
	} else {
		o.ndpFields(e)
	}
	if l.pretty {
		o.buf = append(o.buf, "\n      "...)
	}
	return append(o.buf, '}')
}

// object is one JSON entry being written.
type object struct {
	buf             []byte
	pretty, started bool
}

func (o *object) key(name string) []byte {
	b := o.buf
	if o.started {
		b = append(b, ',')
	}
	o.started = true
	if o.pretty {
		return append(append(append(b, "\n        \""...), name...), `": `...)
	}
	return append(append(append(b, '"'), name...), `":`...)
}

func (o *object) text(name string, value []byte) { o.buf = render.AppendJSON(o.key(name), value) }

func (o *object) number(name string, n join.Lifetime) {
	o.buf = strconv.AppendInt(o.key(name), int64(n), 10)
}

func (o *object) flag(name string, set bool) {
	if set {
		o.buf = append(o.key(name), "true"...)
	}
}
