package check

import (
	"iter"

	"github.com/ngarp/ngarp/join"
)

// sighting is another machine's row, and where it is.
type sighting struct {
	*join.Row
	at *place
}

// sightings are kept as a number for each row, since there can be a million.
type sightings struct {
	rows    []join.Row
	numbers []int32 // of each row's place; 0 if the row is no sighting
	places  *places
}

func (c *checker) sightings(rows []join.Row) sightings {
	seen := sightings{rows, make([]int32, len(rows)), c.places}
	for i := range rows {
		row := &rows[i]
		// A published entry is the router answering for somebody. One whose
		// interface has gone is nowhere.
		if row.Flags&join.Published != 0 || row.Interface == nil && c.reading.Interfaces != nil {
			continue
		}
		at := c.places.of(row.Circuit(), row.Interface, row.Index)
		if row.Learned() || row.State == join.StatePeer {
			at.heard = true
			c.learned++
		}
		seen.numbers[i] = at.number
	}
	return seen
}

func (s sightings) get(i int) sighting { return sighting{&s.rows[i], s.places.list[s.numbers[i]-1]} }

// all yields each sighting with the position of its row.
func (s sightings) all() iter.Seq2[int, sighting] {
	return func(yield func(int, sighting) bool) {
		for i, number := range s.numbers {
			if number != 0 && !yield(i, s.get(i)) {
				return
			}
		}
	}
}
