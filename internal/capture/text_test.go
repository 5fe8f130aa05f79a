package capture_test

import (
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

func TestMetadataWithAByteOrderMarkIsRefusedByName(t *testing.T) {
	folder := t.TempDir()
	write(t, folder+"/arp.bin", recorded.File(t, "edge", "arp.bin"))
	write(t, folder+"/meta.json", append([]byte("\ufeff"), recorded.File(t, "edge", "meta.json")...))
	err := new(capture.Recording).AddPath(folder)
	if err == nil || !strings.Contains(err.Error(), "meta.json: line 1") || !strings.Contains(err.Error(), "byte-order mark") {
		t.Errorf("got %v", err)
	}
}
