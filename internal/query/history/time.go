package history

import (
	"fmt"
	"strings"
	"time"

	"github.com/ngarp/ngarp/internal/watchlog"
)

// FormatTime returns a time in RFC 3339, in UTC and with milliseconds.
func FormatTime(t time.Time) string { return t.UTC().Format(watchlog.TimeLayout) }

// These are the ways in which abuse reports write a time: RFC 3339 and its
// relatives, the date of a mail, and the log of a web server.
var (
	dateLayouts = []string{
		"2006-01-02T15:04:05", "2006-01-02 15:04:05", "2006-01-02T15:04", "2006-01-02 15:04",
		"Mon, 2 Jan 2006 15:04:05", "2 Jan 2006 15:04:05", "2/Jan/2006:15:04:05",
	}
	// A zone's name other than UTC is left out, because names such as CST and IST stand for several offsets.
	zoneLayouts = []string{"Z07:00", "Z0700", "Z07", "UTC", "GMT"}
)

// ParseTime reads a time that states its zone. One without is refused, because the
// zones of the reporter, the router and this machine can all differ.
func ParseTime(text string) (time.Time, error) {
	const example = "2026-03-10T14:05:00Z or 2026-03-10T15:05:00+01:00"
	tidy := strings.ToUpper(strings.Join(strings.Fields(text), " "))
	for _, date := range dateLayouts {
		for _, zone := range zoneLayouts {
			for _, space := range []string{"", " "} {
				if t, err := time.ParseInLocation(date+space+zone, tidy, time.UTC); err == nil && !t.IsZero() {
					return t.UTC(), nil
				}
			}
		}
		if t, err := time.Parse(date, tidy); err == nil {
			local := t.Format("2006-01-02T15:04:05")
			return time.Time{}, fmt.Errorf("the time %q has no zone; write %sZ for UTC, or give the offset, as in %s+01:00", text, local, local)
		}
	}
	return time.Time{}, fmt.Errorf("%q is no time with a zone; write it like %s", text, example)
}
