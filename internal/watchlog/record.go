// Package watchlog is the format of the log that "watch --log" writes and that
// history reads: one JSON object a line. docs/history.md describes it.
//
// A log is stored data that every later release must read. A release may add
// keys, and kinds of line that change no entry. Anything else takes a new [Version].
package watchlog

import (
	"net/netip"
	"strconv"
	"time"

	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/join"
)

// Version is the format that this release writes, and the newest that it reads.
const Version = 2

// TimeLayout is RFC 3339 with milliseconds. In UTC it always has the same length.
const TimeLayout = "2006-01-02T15:04:05.000Z07:00"

// LongestSilence is the longest time between two marks while the watcher receives the
// kernel's events. A reader takes a longer one to mean that lines are missing.
const LongestSilence = 150 * time.Second

// Kind says what a line is about.
type Kind string

// These are the marks. Only a mark shows that the log is complete up to a time: every
// change of an entry that the kernel announced before a mark's time is written above that mark.
const (
	Start   Kind = "start"   // Start begins a run, and the whole table follows it.
	Beat    Kind = "beat"    // Beat says that the watcher was still listening.
	Lost    Kind = "lost"    // Lost says that changes after its time may be missing.
	Resumed Kind = "resumed" // Resumed says that the lines above it have caught up with the table.
	Stop    Kind = "stop"    // Stop ends a run.
)

// These lines are about one entry, which its address and interface index name.
const (
	Present  Kind = "present"  // Present is an entry of the table that follows a start mark.
	New      Kind = "new"      // New is an entry that came.
	MAC      Kind = "mac"      // MAC is an entry that changed its MAC and nothing else.
	Gone     Kind = "gone"     // Gone is an entry that went, with the values of its last line.
	Unsure   Kind = "unsure"   // Unsure says that an entry changes too often for each change to be written.
	Flapping Kind = "flapping" // Flapping ends what Unsure began.
)

// These lines are about routes, which a log has from format 2 on. A prefix, a FIB and an interface index name a route.
const (
	// Routed is a route that came, or with no "since" one of the table that follows a start mark.
	Routed Kind = "routed"
	// Unrouted is a route that went, with the values of its last line.
	Unrouted Kind = "unrouted"
	// Unfollowed says that from "since" on the log may lack routes within a prefix of a FIB. With no prefix, it may lack any.
	Unfollowed Kind = "unfollowed"
	// Followed ends what Unfollowed began, for the same prefix, FIB and index.
	Followed Kind = "followed"
)

// IsMark reports whether a line is about the log itself.
func (k Kind) IsMark() bool {
	return k == Beat || k == Start || k == Lost || k == Resumed || k == Stop
}

// Holder is who has an address, and where. Each field may be unknown.
type Holder struct {
	// IP is not valid for a PPP session that has only IPv6.
	IP          netip.Addr `json:"ip"`
	MAC         string     `json:"mac"`
	Interface   Text       `json:"interface"`
	Description Text       `json:"description"`
	Trunk       Text       `json:"trunk"`
	Tags        []uint16   `json:"tags"`
	Tunnel      netip.Addr `json:"tunnel"`
}

// HolderOf returns the holder of a row. It shares the row's tags.
func HolderOf(row *join.Row) Holder {
	h := Holder{IP: row.IP, MAC: row.MAC.String(), Interface: Text(row.InterfaceName()), Description: Text(row.Interface.Description())}
	if port := row.Port; port != nil {
		h.Trunk, h.Tags, h.Tunnel = Text(port.Circuit.Trunk), port.Circuit.Tags, port.Tunnel
	}
	return h
}

// Record is one line. Its keys are those of "watch -o jsonl", without the null ones.
type Record struct {
	// Time is when a change was noticed, and Since is when it had not yet happened.
	Time  time.Time `json:"time"`
	Since time.Time `json:"since"`
	Kind  Kind      `json:"event"`

	Holder
	Prefix netip.Prefix `json:"prefix"`
	// Elsewhere says that a route within a subscriber's prefix leads to no subscriber, as a blackhole does.
	// With [Unfollowed] it says that no missing route lies within a subscriber's prefix.
	Elsewhere    bool    `json:"elsewhere"`
	Index        uint16  `json:"ifindex"`
	State        string  `json:"state"`
	OldMAC       string  `json:"old_mac"`
	OldInterface Text    `json:"old_interface"`
	Transport    string  `json:"transport"`
	FIB          *uint16 `json:"fib"`
	Member       Text    `json:"member"`
	Note         Text    `json:"note"`
	Count        int     `json:"count"`
	Last         Kind    `json:"last"`
	Source       string  `json:"source"`

	// Confirmed, in a mark, is when the last reading began that found every description, circuit and route as the lines
	// above have it. The kernel does not announce all their changes. A mark without it confirms nothing new.
	Confirmed time.Time `json:"confirmed"`

	// Format, Router and PollSeconds are in a start mark. PollSeconds is zero if the
	// kernel announces changes, and else the time between two readings of the table.
	Format      int     `json:"format"`
	Router      Text    `json:"router"`
	PollSeconds float64 `json:"poll_seconds"`
	// NoCircuits, in a start mark, says that netgraph was not read.
	NoCircuits bool `json:"no_circuits"`
	// Reason says why a run starts or stops, for people to read.
	Reason string `json:"reason"`
}

// AppendTo appends the record as a line. The time, the kind and the address or prefix come
// first and in that order, which lets [Scan] pass over a line without decoding it.
func (r *Record) AppendTo(b []byte) []byte {
	b = r.Time.UTC().AppendFormat(append(b, timeKey...), TimeLayout)
	b = append(append(append(b, kindKey...), r.Kind...), '"')
	b = appendAddress(b, "ip", r.IP)
	if r.Prefix.IsValid() {
		b = append(r.Prefix.AppendTo(append(appendKey(b, "prefix"), '"')), '"')
	}
	b = appendText(b, "mac", r.MAC)
	b = appendText(b, "old_mac", r.OldMAC)
	b = appendText(b, "state", r.State)
	b = appendText(b, "interface", r.Interface)
	b = appendText(b, "old_interface", r.OldInterface)
	b = appendNumber(b, "ifindex", int(r.Index))
	b = appendText(b, "description", r.Description)
	b = appendText(b, "trunk", r.Trunk)
	if r.Trunk != "" {
		b = append(appendTags(b, r.Tags), ']')
	}
	b = appendText(b, "transport", r.Transport)
	b = appendAddress(b, "tunnel", r.Tunnel)
	if r.FIB != nil {
		b = strconv.AppendUint(appendKey(b, "fib"), uint64(*r.FIB), 10)
	}
	b = appendText(b, "member", r.Member)
	b = appendText(b, "note", r.Note)
	b = appendNumber(b, "count", r.Count)
	b = appendText(b, "last", r.Last)
	b = appendText(b, "source", r.Source)
	b = appendFlag(b, "elsewhere", r.Elsewhere)
	b = appendTime(b, "since", r.Since)
	b = appendTime(b, "confirmed", r.Confirmed)
	b = appendNumber(b, "format", r.Format)
	b = appendText(b, "router", r.Router)
	if r.PollSeconds != 0 {
		b = strconv.AppendFloat(appendKey(b, "poll_seconds"), r.PollSeconds, 'f', -1, 64)
	}
	b = appendFlag(b, "no_circuits", r.NoCircuits)
	return append(appendText(b, "reason", r.Reason), "}\n"...)
}

func appendKey(b []byte, key string) []byte {
	return append(append(append(b, `,"`...), key...), `":`...)
}

func appendText[S ~string](b []byte, key string, text S) []byte {
	if text == "" {
		return b
	}
	return render.AppendJSON(appendKey(b, key), text)
}

func appendNumber(b []byte, key string, n int) []byte {
	if n == 0 {
		return b
	}
	return strconv.AppendInt(appendKey(b, key), int64(n), 10)
}

func appendFlag(b []byte, key string, set bool) []byte {
	if !set {
		return b
	}
	return append(appendKey(b, key), "true"...)
}

func appendTime(b []byte, key string, t time.Time) []byte {
	if t.IsZero() {
		return b
	}
	return append(t.UTC().AppendFormat(append(appendKey(b, key), '"'), TimeLayout), '"')
}

func appendAddress(b []byte, key string, ip netip.Addr) []byte {
	if !ip.IsValid() {
		return b
	}
	return append(ip.WithZone("").AppendTo(append(appendKey(b, key), '"')), '"')
}

// appendTags leaves the array open, so that a [LineFilter] can use it for the outer tags of a circuit.
func appendTags(b []byte, tags []uint16) []byte {
	b = append(appendKey(b, "tags"), '[')
	for i, tag := range tags {
		if i > 0 {
			b = append(b, ',')
		}
		b = strconv.AppendUint(b, uint64(tag), 10)
	}
	return b
}

// Text is a name or a description, which can hold any bytes. JSON has no way to
// hold a byte that is not UTF-8, so a line has the four characters \xNN in its place.
type Text string

// UnmarshalText turns each \xNN back into its byte.
func (t *Text) UnmarshalText(escaped []byte) error {
	const escapeSize = len(`\xNN`)
	raw := make([]byte, 0, len(escaped))
	for len(escaped) > 0 {
		if len(escaped) >= escapeSize && escaped[0] == '\\' && escaped[1] == 'x' {
			if value, err := strconv.ParseUint(string(escaped[2:escapeSize]), 16, 8); err == nil {
				raw, escaped = append(raw, byte(value)), escaped[escapeSize:]
				continue
			}
		}
		raw, escaped = append(raw, escaped[0]), escaped[1:]
	}
	*t = Text(raw)
	return nil
}
