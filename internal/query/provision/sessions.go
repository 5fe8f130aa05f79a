package provision

import (
	"net/netip"
	"slices"

	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/subfile"
)

// usersOf returns the rows of a file's PPP users by their names.
func usersOf(file *subfile.File) map[string]*subfile.Row {
	users := map[string]*subfile.Row{}
	for i := range file.Rows {
		if row := &file.Rows[i]; !row.Circuit.Known() {
			users[row.Description] = row
		}
	}
	return users
}

// CountOffline returns how many of a file's PPP users are not dialled in, and so are not compared.
func CountOffline(file *subfile.File, existing []Existing) int {
	users, online := usersOf(file), map[*subfile.Row]bool{}
	for i := range existing {
		if row := userOf(&existing[i], users); row != nil && existing[i].Subscriber.Session() {
			online[row] = true
		}
	}
	return len(users) - len(online)
}

// compareSessions compares the PPP users who are dialled in. A file that names none is not about them.
func (c *comparison) compareSessions() (changes []Change) {
	users := usersOf(c.file)
	for i := 0; i < len(c.existing) && len(users) > 0; i++ {
		e := &c.existing[i]
		if !e.Subscriber.Session() {
			// A circuit that was left out by mistake would make an extra of a customer.
			if row := users[e.Description]; row != nil && c.paired[e] == nil {
				if !c.file.Columns.Has(subfile.Circuit) {
					c.faults.Add(row.Line, 0, "%s has its description, but a file with no column named circuit is about PPP users; give that header as in --column circuit=port", e.Name())
					return nil
				}
				c.faults.Add(row.Line, subfile.Circuit, "with none the row is for a PPP user, but %s has its description", e.Name())
			}
			continue
		}
		row := userOf(e, users)
		if row == nil {
			changes = append(changes, Change{Kind: Extra, Is: e})
			continue
		}
		compared := c.file.Columns & (subfile.IP | subfile.Routes | subfile.LimitIn | subfile.LimitOut | subfile.State)
		c.checkKnown(e, row, compared)
		if differs := e.sessionDiffers(row) & compared &^ e.unknown; differs != 0 {
			changes = append(changes, Change{Kind: Set, Is: e, Should: row, Differs: differs})
		}
	}
	return changes
}

// userOf returns the row that has a session's description, or else its first word that names a user.
func userOf(session *Existing, users map[string]*subfile.Row) *subfile.Row {
	if row := users[session.Description]; row != nil || len(users) == 0 {
		return row
	}
	for word := range match.Words(session.Description) {
		if row := users[word]; row != nil {
			return row
		}
	}
	return nil
}

// sessionDiffers is [Existing.differs] for a session, whose routes need no next hop. A user with no address takes any from a pool.
func (e *Existing) sessionDiffers(row *subfile.Row) subfile.Columns {
	differs := e.differs(row) &^ routed
	if slices.ContainsFunc(row.IPs, func(ip netip.Addr) bool { return !slices.Contains(e.IPs, ip) }) {
		differs |= subfile.IP
	}
	if !slices.Equal(e.Routes, row.Routes) {
		differs |= subfile.Routes
	}
	return differs
}
