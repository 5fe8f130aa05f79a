package plugin_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/command/plugin"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

func TestHistoryReadsTheLogsOfSeveralSlots(t *testing.T) {
	var p plugin.Plugin
	for slot, name := range []string{"bras1.log", "bras1.log.0"} {
		log, err := os.ReadFile(filepath.Join(recorded.Root(), "testdata", "logs", name))
		if reply := string(p.Load(int32(slot), log)); err != nil || !strings.HasPrefix(reply, `{"status":0`) {
			t.Fatal(reply, err)
		}
	}
	request := []byte(`{"command":"history","args":"100.70.0.1","slot":[0,1],"at":"2026-03-10T14:02:10Z","columns":["from","description"]}`)
	if reply := string(p.Query(request)); !strings.Contains(reply, `{"from":"2026-03-10T14:01:40.500Z","description":"bob 02:5b:00:00:00:04"}`) {
		t.Error(reply)
	}
	p.Drop(1)
	if !strings.Contains(string(p.Query(request)), "slot 1 is empty") {
		t.Error("a dropped log is still read")
	}
}
