package view

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/router"
)

// RateKeys are the keys that take two samples.
var RateKeys = strings.Fields("rate_in rate_out load_in load_out loss_in loss_out")

// usageColumns returns the columns of both directions, for any row that has a usage.
func usageColumns[P any](of func(P) router.Usage) (columns []render.ColumnOf[P]) {
	add := func(name string, value func(router.Direction) (uint64, bool), inTable func([]byte, uint64) []byte) {
		columns = append(columns,
			figureColumn(name+"_in", func(r P) (uint64, bool) { return value(of(r).In) }, inTable),
			figureColumn(name+"_out", func(r P) (uint64, bool) { return value(of(r).Out) }, inTable))
	}
	add("limit", func(d router.Direction) (uint64, bool) { return d.Limit, d.Limit != 0 }, appendShortRate)
	add("rate", func(d router.Direction) (uint64, bool) { return d.Now.Rate, d.Measured }, appendShortRate)
	rateOut := &columns[len(columns)-1]
	rateOut.Compare = compareFigures(func(r P) (uint64, bool) { return of(r).Out.Rank() })
	add("load", router.Direction.Load, appendPercent)
	add("loss", router.Direction.Loss, appendPercent)
	add("drops", func(d router.Direction) (uint64, bool) { return d.Drops.Packets, d.Drops.Known }, nil)
	return columns
}

// figureColumn is a number that may be unknown, which sorts below zero. inTable may be nil.
func figureColumn[P any](key string, of func(P) (n uint64, known bool), inTable func([]byte, uint64) []byte) render.ColumnOf[P] {
	return render.ColumnOf[P]{
		Key: key,
		Write: func(c *render.Cell, r P) {
			switch n, known := of(r); {
			case !known:
			case c.InTable() && inTable != nil:
				render.Appended(c, figure{n, inTable})
			default:
				c.Uint(n)
			}
		},
		Compare: compareFigures(of),
	}
}

func compareFigures[P any](of func(P) (n uint64, known bool)) func(a, b P) int {
	return func(a, b P) int {
		x, knowsX := of(a)
		y, knowsY := of(b)
		switch {
		case knowsX && knowsY:
			return cmp.Compare(x, y)
		case knowsX:
			return 1
		case knowsY:
			return -1
		}
		return 0
	}
}

type figure struct {
	n      uint64
	format func([]byte, uint64) []byte
}

func (f figure) AppendTo(b []byte) []byte { return f.format(b, f.n) }

func appendPercent(b []byte, n uint64) []byte { return append(strconv.AppendUint(b, n, 10), '%') }

// appendShortRate appends bits a second to three digits, as in 50M or 1.25G.
func appendShortRate(b []byte, bits uint64) []byte {
	number, prefix := shortRate(bits)
	return append(strconv.AppendFloat(b, number, 'f', -1, 64), prefix...)
}

func shortRate(bits uint64) (number float64, prefix string) {
	const thousand, roundsUpToIt = 1000, 999.5
	number = float64(bits)
	for _, larger := range [...]string{"k", "M", "G", "T"} {
		if number >= roundsUpToIt {
			number, prefix = number/thousand, larger
		}
	}
	scale := 100.0
	for scale > 1 && number*scale >= thousand {
		scale /= 10
	}
	return math.Round(number*scale) / scale, prefix
}

// exactRate writes bits a second in the largest unit that needs no more than three decimals.
func exactRate(bits uint64) string {
	const thousand = 1000
	for i, unit := uint64(thousand*thousand*thousand), 0; i > 1; i, unit = i/thousand, unit+1 {
		if bits >= i && bits%(i/thousand) == 0 {
			return strconv.FormatFloat(float64(bits)/float64(i), 'f', -1, 64) + " " + "GMk"[unit:unit+1] + "bit/s"
		}
	}
	return fmt.Sprint(bits, " bit/s")
}

// bothWays writes a line of a card, which is empty if neither direction has anything to say.
func bothWays(u router.Usage, say func(router.Direction) string) string {
	return inAndOut(say(u.In), say(u.Out))
}

func inAndOut(in, out string) string {
	var words []string
	if in != "" {
		words = append(words, "in "+in)
	}
	if out != "" {
		words = append(words, "out "+out)
	}
	return strings.Join(words, ", ")
}

func limitsOf(s *router.Subscriber) string {
	limits := s.Service().Limits
	if limits.In == 0 && limits.Out == 0 && limits.Unknown == "" {
		return ""
	}
	return bothWays(s.Usage(), func(d router.Direction) string {
		switch {
		case d.Limit != 0:
			return exactRate(d.Limit)
		case limits.Unknown != "":
			return "not known"
		}
		return "unlimited"
	})
}

func rateOf(s *router.Subscriber) string {
	return bothWays(s.Usage(), func(d router.Direction) string {
		if !d.Measured {
			return ""
		}
		number, prefix := shortRate(d.Now.Rate)
		text := fmt.Sprintf("%v %sbit/s", number, prefix)
		if load, known := d.Load(); known {
			text += fmt.Sprintf(" (%d%% of the limit)", load)
		}
		return text
	})
}

func dropsOf(s *router.Subscriber) string {
	say := func(d router.Direction, ever uint64) string {
		text := query.Plural(d.Drops.Packets, "packet", "packets")
		switch loss, measured := d.Loss(); {
		case !d.Drops.Known:
			return ""
		case measured && d.Drops.Packets > 0:
			return fmt.Sprintf("%s (%d%% just now)", text, loss)
		case ever > 0:
			return fmt.Sprintf("%s (%d%% of all so far)", text, ever)
		}
		return text
	}
	in, out := s.LossEver()
	return inAndOut(say(s.Usage().In, in), say(s.Usage().Out, out))
}

// congestionOf says that a shaper is dropping packets just now, or returns nothing.
func congestionOf(s *router.Subscriber) string {
	u := s.Usage()
	losses := bothWays(u, func(d router.Direction) string {
		if loss, _ := d.Loss(); loss > 0 {
			return fmt.Sprintf("%d%%", loss)
		}
		return ""
	})
	switch {
	case losses == "":
		return ""
	case u.In.AtLimit() || u.Out.AtLimit():
		return "at its limit and dropping packets: " + losses
	}
	return "its shaper is dropping packets: " + losses
}
