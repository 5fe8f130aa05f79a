package watchlog

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"
)

// interfaceKinds are the lines about interfaces, which change no entry.
var interfaceKinds = []Kind{"created", "destroyed", "renamed", "up", "down"}

// knownKinds are all that this release writes. Only "watch -o jsonl" has "changed".
var knownKinds = append([]Kind{
	Start, Beat, Lost, Resumed, Stop, Present, New, MAC, Gone, Unsure, Flapping, Routed, Unrouted, Unfollowed, Followed, "changed",
}, interfaceKinds...)

// vitalKeys are those without which a line would still be read, and mean something else.
var vitalKeys = []string{"ip", "mac", "state", "interface", "ifindex", "description", "trunk", "tags", "fib", "elsewhere", "since"}

func (k Kind) isAboutRoute() bool { return k == Routed || k == Unrouted }

// isSkippable reports whether a line matters only to the keys that it holds.
func (k Kind) isSkippable() bool {
	return k == New || k == Gone || k == Present || k == MAC || k.isAboutRoute() || slices.Contains(interfaceKinds, k)
}

// decode reads a line in any spelling that JSON allows, or says why it is damaged.
func (r *Record) decode(line []byte) error {
	*r = Record{}
	switch err := json.Unmarshal(line, r); {
	case err != nil && line[0] == '{' && line[len(line)-1] != '}':
		return errCut
	case err != nil:
		return fmt.Errorf("the line is damaged: %w", err)
	case !utf8.Valid(line):
		return errors.New("the line is damaged: it is not UTF-8")
	case r.Time.IsZero() || r.Kind == "":
		return errors.New(`the line lacks "time" or "event"`)
	case r.Kind == Start && r.Format < 1:
		return errors.New(`the start mark lacks "format"`)
	case r.Kind.isAboutRoute() && !r.Prefix.IsValid():
		return errors.New(`the route lacks "prefix"`)
	case r.MAC != "" && !isMAC(r.MAC):
		return fmt.Errorf("the line is damaged: %q is no MAC", r.MAC)
	case r.hasDamagedKind():
		return fmt.Errorf("the line is damaged: %q is no event", r.Kind)
	}
	r.IP, r.Prefix = plainAddress(r.IP), r.Prefix.Masked()
	var room [usualLine]byte
	if again := r.AppendTo(room[:0]); string(again[:len(again)-1]) == string(line) {
		return nil
	}
	return checkKeys(line)
}

// hasDamagedKind tells damage from a kind that a later release has added, which can be about no entry or route.
func (r *Record) hasDamagedKind() bool {
	if slices.Contains(knownKinds, r.Kind) {
		return false
	}
	return r.IP.IsValid() || r.Prefix.IsValid() || r.State != "" ||
		slices.ContainsFunc(knownKinds, func(known Kind) bool { return isOneByteOff(string(known), string(r.Kind)) })
}

// checkKeys tells a damaged key from one that a later release has added: it is almost a key that the line lacks.
func checkKeys(line []byte) error {
	var values map[string]json.RawMessage
	if err := json.Unmarshal(line, &values); err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		for _, vital := range vitalKeys {
			if isOneByteOff(vital, key) && values[vital] == nil {
				return fmt.Errorf("the line is damaged: it has %q in place of %q", key, vital)
			}
		}
	}
	return nil
}

// isOneByteOff reports whether one byte that is changed, added or left out makes one word of the other.
func isOneByteOff(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b)) == 1
}
