package prometheus_test

import (
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the input series of alerts_test.yml again")

const (
	alertRules = "alerts.yml"
	alertTests = "alerts_test.yml"
	timestamp  = "ngarp_read_timestamp_seconds"
)

var (
	metricName = regexp.MustCompile(`ngarp_[a-z_]+`)
	// cutOff matches a count of subscribers whom the router does not serve.
	cutOff = regexp.MustCompile(`status="(down|blocked|unplugged|no-route)"} [1-9]`)
)

func TestTheAlertsAreTestedOnRealOutput(t *testing.T) {
	used := metricName.FindAllString(readText(t, alertRules), -1)
	input := regexp.MustCompile(`(    input_series: # (.*)\n)(?:      .*\n)*`)
	old := readText(t, alertTests)
	fresh := input.ReplaceAllStringFunc(old, func(block string) string {
		match := input.FindStringSubmatch(block)
		return match[1] + inputSeries(scrapes(t, match[2], used))
	})
	switch {
	case strings.Count(old, "input_series:") != len(input.FindAllString(old, -1)):
		t.Errorf("an input_series in %s does not say where it is from", alertTests)
	case *update:
		writeText(t, alertTests, fresh)
	case fresh != old:
		t.Errorf("%s is behind ngarp's output; run this test with -update", alertTests)
	}
}

func TestEachAlertIsSeenToFire(t *testing.T) {
	tests := readText(t, alertTests)
	for _, alert := range regexp.MustCompile(`- alert: (\w+)`).FindAllStringSubmatch(readText(t, alertRules), -1) {
		if !strings.Contains(tests, `alertname="`+alert[1]+`"`) {
			t.Errorf("no test expects %s", alert[1])
		}
	}
}

// scrape holds the value of each series at one time.
type scrape map[string]string

// scrapes returns a scrape for each minute of a story such as "10 bras, 5 unchanged".
// That word keeps the file as it was, and "removed" takes it away.
func scrapes(t *testing.T, story string, used []string) (minutes []scrape) {
	var file scrape
	for step := range strings.SplitSeq(story, ", ") {
		count, name, _ := strings.Cut(step, " ")
		length, err := strconv.Atoi(count)
		must(t, err)
		switch name {
		case "unchanged":
		case "removed":
			file = nil
		default:
			file = scrapeOf(metricsOf(t, name), used)
		}
		for range length {
			// The clock of promtool starts in 1970, so the recording's own time is replaced.
			file = maps.Clone(file)
			if file[timestamp] != "" && name != "unchanged" {
				file[timestamp] = strconv.Itoa(60 * len(minutes))
			}
			minutes = append(minutes, file)
		}
	}
	return minutes
}

func scrapeOf(text string, used []string) scrape {
	values := scrape{}
	for line := range strings.Lines(text) {
		// The alerts need a zero for only one status, and all the others would make the file many times as long.
		isIdleStatus := strings.Contains(line, "status=") && !strings.Contains(line, `status="standby"`) && !cutOff.MatchString(line)
		if !strings.HasPrefix(line, "#") && !isIdleStatus && slices.Contains(used, metricName.FindString(line)) {
			space := strings.LastIndexByte(line, ' ')
			values[line[:space]] = strings.TrimSpace(line[space:])
		}
	}
	return values
}

// inputSeries writes scrapes as promtool reads them.
func inputSeries(minutes []scrape) string {
	all := scrape{}
	for _, minute := range minutes {
		maps.Copy(all, minute)
	}
	var text strings.Builder
	for _, series := range slices.Sorted(maps.Keys(all)) {
		fmt.Fprintf(&text, "      - {series: '%s', values: %s}\n", asStored(series), valuesOf(series, minutes))
	}
	return text.String()
}

// asStored gives a series the labels of its target, and drops the empty ones, as Prometheus does.
func asStored(series string) string {
	name, _, _ := strings.Cut(series, "{")
	labels := append([]string{`job="node"`, `instance="r1"`}, regexp.MustCompile(`\w+="[^",]+"`).FindAllString(series, -1)...)
	return name + "{" + strings.Join(labels, ",") + "}"
}

// valuesOf uses promtool's short form, in which 1x9 is ten ones and _x9 is nine gaps.
func valuesOf(series string, minutes []scrape) string {
	var runs []string
	for start, end := 0, 0; start < len(minutes); start = end {
		value := minutes[start][series]
		for end < len(minutes) && minutes[end][series] == value {
			end++
		}
		switch repeats := end - start - 1; {
		case value == "":
			runs = append(runs, fmt.Sprintf("stale _x%d", repeats))
		case repeats == 0:
			runs = append(runs, value)
		default:
			runs = append(runs, fmt.Sprintf("%sx%d", value, repeats))
		}
	}
	return strings.Join(runs, " ")
}
