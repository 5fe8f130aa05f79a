package main

import (
	"fmt"
	"io"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
	"github.com/ngarp/ngarp/internal/testkit/scripted"
)

func TestShowFindsEachSubscriber(t *testing.T) {
	for _, name := range recorded.WithSubscribers(t) {
		fake := scripted.FromFolder(t, recorded.Path(name))
		for _, want := range recorded.Subscribers(t, name) {
			keys := []string{want["description"], want["interface"]}
			if route, err := netip.ParsePrefix(want["route"]); err == nil {
				keys = append(keys, route.Addr().Next().String())
			}
			for _, key := range keys {
				for _, got := range []result{run("show", key, "-o", "json", "--from", recorded.Path(name)), runOn(fake, nil, "show", key, "--no-probe", "-o", "json")} {
					if rows := got.rows(t); len(rows) != 1 || got.status != 0 || got.stderr != "" {
						t.Errorf("%s, %s: %d rows, status %d, %s", name, key, len(rows), got.status, got.stderr)
					} else {
						checkCard(t, rows[0], want)
					}
				}
			}
		}
	}
}

func checkCard(t *testing.T, got row, want map[string]string) {
	t.Helper()
	for _, key := range []string{"interface", "trunk", "tags", "transport", "tunnel", "fib", "limit_in", "limit_out", "note"} {
		if got.words(key) != want[key] {
			t.Errorf("%s: %s is %q, want %q", want["description"], key, got.words(key), want[key])
		}
	}
	routes, _ := got["routes"].([]any)
	routes = slices.DeleteFunc(routes, func(route any) bool { return strings.Contains(fmt.Sprint(route), ":") })
	if fmt.Sprint(routes) != "["+want["route"]+"]" || !strings.Contains(fmt.Sprint(got["addresses"]), "ip:"+want["ip"]+" ") {
		t.Errorf("%s has the routes %v and the addresses %v", want["description"], routes, got["addresses"])
	}
}

func TestCheckGivesUpInTime(t *testing.T) {
	stalled, writer := io.Pipe()
	defer func() { must(t, writer.Close()) }()
	var stdout strings.Builder
	s := &session{stdin: stalled, stdout: &stdout, stderr: io.Discard}
	if status := s.run(strings.Fields("ngarp check -t 0.01 --from -")); status != 3 || stdout.String() != "NGARP UNKNOWN - timed out after 10ms\n" {
		t.Errorf("status %d, %s", status, &stdout)
	}
}
