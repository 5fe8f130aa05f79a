package provision

import (
	"bytes"
	"slices"

	"github.com/ngarp/ngarp/internal/subfile"
	"github.com/ngarp/ngarp/router"
)

// comparison is a file and a router while they are compared.
type comparison struct {
	snap     *router.Snapshot
	file     *subfile.File
	existing []Existing
	prune    bool
	faults   subfile.Faults
	// pairs has a change for each row of the file, even one that differs in nothing.
	pairs []Change
	// paired has the subscribers that the file has a row for.
	paired map[*Existing]*Change
	// inFile and onRouter have the descriptions of the rows and of the existing subscribers.
	inFile, onRouter descriptions
}

// descriptions has the place in a list of the one subscriber who has each description, or several.
type descriptions map[string]int

const several = -1

func (d descriptions) note(row *subfile.Row, at int) {
	if _, seen := d[row.Description]; seen || row.DescriptionWasShared {
		at = several
	}
	if row.Description != "" && row.Circuit.Known() {
		d[row.Description] = at
	}
}

// Compare returns how a router differs from a file: the file's rows in their order, and then the extras.
// With prune, what an extra has is free for others. The error names each row that cannot be applied, and
// the changes are right even then. Those of sessions are only for showing.
func Compare(snap *router.Snapshot, file *subfile.File, existing []Existing, prune bool) ([]Change, error) {
	c := &comparison{
		snap: snap, file: file, existing: existing, prune: prune, faults: subfile.Faults{File: file.Name},
		pairs: make([]Change, len(file.Rows)), paired: make(map[*Existing]*Change, len(existing)),
	}
	c.pairMoved()
	c.pairByCircuit()
	var changes []Change
	for i := range c.pairs {
		if pair := &c.pairs[i]; file.Rows[i].Circuit.Known() {
			c.compare(pair, &file.Rows[i])
			if pair.Kind != 0 {
				pair.SharesDescription = c.inFile[pair.Should.Description] == several || c.onRouter[pair.Should.Description] == several
				changes = append(changes, *pair)
			}
		}
	}
	changes = append(changes, c.extras()...)
	c.check()
	changes = append(changes, c.compareSessions()...)
	return changes, c.faults.Err()
}

// extras returns those whom the file has no row for, and marks whom --prune must leave alone.
func (c *comparison) extras() (changes []Change) {
	for i := range c.existing {
		if e := &c.existing[i]; c.paired[e] == nil && !e.spare && !e.Subscriber.Session() && c.file.Columns.Has(subfile.Circuit) {
			changes = append(changes, Change{Kind: Extra, Is: e})
		}
	}
	if len(changes) > 0 {
		markClashes(c.existing)
	}
	for _, extra := range changes {
		e := extra.Is
		e.Foreign = e.whyLeftOut(subfile.AllColumns)
		if e.Foreign == "" && e.hasLearnedRoutes {
			e.Foreign = "a routing daemon has routes there"
		}
	}
	return changes
}

func (c *comparison) pair(row int, e *Existing, kind Kind) {
	c.pairs[row] = Change{Kind: kind, Is: e}
	c.paired[e] = &c.pairs[row]
}

// pairMoved pairs each description that is unique on both sides, and on another circuit.
func (c *comparison) pairMoved() {
	c.inFile, c.onRouter = make(descriptions, len(c.file.Rows)), make(descriptions, len(c.existing))
	for i := range c.file.Rows {
		c.inFile.note(&c.file.Rows[i], i)
	}
	for i := range c.existing {
		c.onRouter.note(&c.existing[i].Row, i)
	}
	for description, row := range c.inFile {
		at, found := c.onRouter[description]
		if found && at != several && row != several && !c.existing[at].Circuit.Equal(c.file.Rows[row].Circuit) {
			c.pair(row, &c.existing[at], Move)
		}
	}
}

// pairByCircuit pairs the others. Of several interfaces on one circuit, the oldest that apply could have built is the row's.
func (c *comparison) pairByCircuit() {
	byCircuit := make(map[string]*Existing, len(c.existing))
	for i := range c.existing {
		e := &c.existing[i]
		key := e.Circuit.String()
		if other := byCircuit[key]; e.Circuit.Known() && c.paired[e] == nil && (other == nil || other.Foreign != "" && e.Foreign == "") {
			byCircuit[key] = e
		}
	}
	for i := range c.file.Rows {
		if e := byCircuit[c.file.Rows[i].Circuit.String()]; e != nil && c.pairs[i].Is == nil {
			c.pair(i, e, 0)
		}
	}
}

// compare fills in a pair. Its Kind stays zero if the subscriber is right.
func (c *comparison) compare(pair *Change, row *subfile.Row) {
	pair.Should = row
	is := pair.Is
	if is == nil {
		pair.Kind = Add
		return
	}
	given := c.file.Columns | row.Recalled
	if given != subfile.AllColumns {
		pair.Should = new(*row)
		pair.Should.Take(subfile.AllColumns&^given, &is.Row)
	}
	c.checkKnown(is, row, c.file.Columns)
	pair.Differs = is.differs(pair.Should) & given &^ is.unknown
	if pair.Kind == 0 && pair.Differs != 0 {
		pair.Kind = Set
	}
}

func (c *comparison) checkKnown(is *Existing, row *subfile.Row, compared subfile.Columns) {
	for column := range (is.unknown & compared).All() {
		c.faults.Add(row.Line, column, "%s does not tell what %s has there", c.snap.Name, is.Name())
	}
}

// differs returns the columns in which the subscriber is not as a row has it.
func (e *Existing) differs(row *subfile.Row) subfile.Columns {
	differs := e.routingDiffers(row)
	note := func(column subfile.Columns, same bool) {
		if !same {
			differs |= column
		}
	}
	note(subfile.Circuit, e.Circuit.Equal(row.Circuit) && e.Subscriber.Port.Unplugged == "")
	note(subfile.Description, e.Description == row.Description)
	note(subfile.Interface, row.Interface == "" || string(e.Subscriber.Interface.Name) == row.Interface)
	note(subfile.FIB, e.FIB == row.FIB)
	note(subfile.Kind, e.IsVLAN == row.IsVLAN)
	note(subfile.VLANProto, e.Is8021ad == row.Is8021ad)
	note(subfile.Gateway, slices.Equal(e.Gateways, row.Gateways))
	note(subfile.LimitIn, e.LimitIn == row.LimitIn)
	note(subfile.LimitOut, e.LimitOut == row.LimitOut)
	note(subfile.State, e.Suspended == row.Suspended)
	// Entries and routes follow the addresses, so another address is the cause where they alone are as they should be.
	if differs.Has(routed) && !slices.Equal(e.IPs, row.IPs) {
		var following subfile.Columns
		if bytes.Equal(e.MAC, row.MAC) {
			following |= subfile.MAC
		}
		if slices.Equal(e.Routes, row.Routes) {
			following |= subfile.Routes
		}
		following &^= e.inexact
		if differs.Has(following) {
			differs = differs&^following | subfile.IP
		}
	}
	return differs
}
