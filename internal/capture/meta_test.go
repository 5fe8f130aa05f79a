package capture

import (
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/testkit/recorded"
)

func TestACaptureKeepsALeadingUFEFF(t *testing.T) {
	const text = "\ufeffacct-1"
	links, err := EncodeLinks([]Link{{Name: "ngeth0", Description: text}})
	if err != nil {
		t.Fatal(err)
	}
	packed, err := Contents{Meta: Meta{Hostname: text}, Files: map[Kind][]byte{Links: links}}.Pack()
	if err != nil {
		t.Fatal(err)
	}
	var r Recording
	if err := r.AddBytes("capture", packed); err != nil {
		t.Fatal(err)
	}
	data, err := r.files[Links].Bytes()
	if err != nil {
		t.Fatal(err)
	}
	table, err := parseLinks(data)
	if err != nil {
		t.Fatal(err)
	}
	if got := table["ngeth0"].Description; got != text || r.Meta().Hostname != text {
		t.Errorf("the description is %+q and the host name %+q, want %+q", got, r.Meta().Hostname, text)
	}
}

func TestMetadataWithAByteOrderMarkIsRefusedWithTheCause(t *testing.T) {
	_, err := parseMeta(append([]byte("\ufeff"), recorded.File(t, "edge", "meta.json")...))
	if err == nil || !strings.Contains(err.Error(), "byte-order mark") {
		t.Errorf("got %v", err)
	}
}
