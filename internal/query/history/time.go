package history

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/ngarp/ngarp/internal/watchlog"
)

// FormatTime returns a time in RFC 3339, in UTC and with milliseconds.
func FormatTime(t time.Time) string { return t.UTC().Format(watchlog.TimeLayout) }

// These are the ways in which abuse reports write a time: RFC 3339 and its
// relatives, the date of a mail, the log of a web server, and the output of date(1).
var (
	dateLayouts = []string{
		"2006-01-02T15:04:05", "2006-01-02 15:04:05", "2006-01-02T15:04", "2006-01-02 15:04", "2006/01/02 15:04:05",
		"Mon, 2 Jan 2006 15:04:05", "Mon, 2 Jan 2006 15:04", "2 Jan 2006 15:04:05", "2 Jan 2006 15:04", "2/Jan/2006:15:04:05",
		"2-Jan-2006 15:04:05", "Mon Jan 2 2006 15:04:05", "Jan 2 2006 15:04:05", "Jan 2, 2006 15:04:05",
	}
	// A zone's name other than UTC is left out, because names such as CST and IST stand for several offsets.
	zoneLayouts = []string{"Z07:00", "Z0700", "Z07", "UTC", "GMT", "UT", "(UTC)", "UTC-07:00", "UTC-0700", "GMT-07:00", "GMT-0700"}

	// The name of a zone after its offset adds nothing.
	zoneComment = lazyRegexp(`([+-]\d\d:?\d\d|UTC?|GMT)(?: ?\([^()]*\)| [A-Z]{2,5})$`)
	// date(1) puts the year after the clock and the zone.
	lateYear = lazyRegexp(`^([A-Z ]+ \d\d?) (\d\d:.*) (\d{4})$`)
	zoneName = lazyRegexp(`:\d\d(?:[.,]\d+)? ?\(?([A-Z]{2,5})\)?$`)
	clock    = lazyRegexp(`(?:[T ]|/\d{4}:)\d\d?:\d\d(:\d\d)?(?:[.,](\d+))?`)
	// Nine or ten digits are the seconds since 1970 of any date from 1973 on. Three more are milliseconds.
	unixTime = lazyRegexp(`^@?(\d{9,10})(?:\.(\d{1,9})|(\d{3}))?$`)
)

// lazyRegexp compiles a pattern at its first use, so that other commands do not pay for it when they start.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// ParseTime reads a time that states its zone. One without is refused, because the
// zones of the reporter, the router and this machine can all differ.
func ParseTime(text string) (time.Time, error) {
	s, err := parseSpan(text)
	return s.from, err
}

// parseSpan returns all that a time's last digit covers: 09:01 is a whole minute.
func parseSpan(text string) (span, error) {
	const example = "2026-03-10T14:05:00Z or 2026-03-10T15:05:00+01:00"
	tidy := strings.ToUpper(strings.Join(strings.Fields(text), " "))
	tidy = lateYear().ReplaceAllString(strings.Trim(tidy, `[]"' `), "$1 $3 $2")
	tidy = zoneComment().ReplaceAllString(tidy, "$1")
	if m := unixTime().FindStringSubmatch(tidy); m != nil {
		fraction := cmp.Or(m[2], m[3])
		seconds, _ := strconv.ParseInt(m[1], 10, 64)
		rest, _ := time.ParseDuration("0." + fraction + "s")
		return spanFrom(time.Unix(seconds, 0).Add(rest), time.Second, fraction), nil
	}
	unit, fraction := time.Minute, ""
	if m := clock().FindStringSubmatch(tidy); m != nil && m[1] != "" {
		unit, fraction = time.Second, m[2]
	}
	for _, date := range dateLayouts {
		for _, zone := range zoneLayouts {
			for _, space := range []string{"", " "} {
				if t, err := time.ParseInLocation(date+space+zone, tidy, time.UTC); err == nil && !t.IsZero() {
					return spanFrom(t, unit, fraction), nil
				}
			}
		}
		if t, err := time.Parse(date, tidy); err == nil {
			local := t.Format("2006-01-02T15:04:05")
			return span{}, fmt.Errorf("the time %q has no zone; write %sZ for UTC, or give the offset, as in %s+01:00", text, local, local)
		}
	}
	if m := zoneName().FindStringSubmatch(tidy); m != nil && !slices.Contains(zoneLayouts, m[1]) {
		return span{}, fmt.Errorf("the time %q has the abbreviation %s, and one abbreviation can stand for several zones; give the offset, as in %s", text, m[1], example)
	}
	return span{}, fmt.Errorf("%q is no time with a zone; write it like %s", text, example)
}

// spanFrom returns the span of a time that is given in a unit, with some digits of a fraction.
func spanFrom(t time.Time, unit time.Duration, fraction string) span {
	for range fraction {
		unit /= 10
	}
	return span{t.UTC(), t.UTC().Add(max(unit-tick, 0))}
}

// span returns the time that a request is about.
func (r *Request) span() (span, error) {
	if r.At != "" {
		if r.Since != "" || r.Until != "" {
			return always, errors.New("give one time with --at, or a span with --since and --until, and not both")
		}
		return parseSpan(r.At)
	}
	since, until := always, always
	var sinceErr, untilErr error
	if r.Since != "" {
		since, sinceErr = parseSpan(r.Since)
	}
	if r.Until != "" {
		until, untilErr = parseSpan(r.Until)
	}
	asked, err := span{since.from, until.until}, errors.Join(sinceErr, untilErr)
	if err == nil && asked.isEmpty() {
		err = fmt.Errorf("--since %s is after --until %s", r.Since, r.Until)
	}
	return asked, err
}
