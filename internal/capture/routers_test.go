package capture_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/testkit/synth"
)

const dumps = "../../testdata/dumps/"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// packed returns a recording as a capture, after a change to its contents.
func packed(t testing.TB, recording string, change func(*capture.Contents)) []byte {
	t.Helper()
	var r capture.Recording
	if err := r.AddPath(dumps + recording); err != nil {
		t.Fatal(err)
	}
	contents := must(r.Contents())
	if change != nil {
		change(&contents)
	}
	return must(contents.Pack())
}

func write(t testing.TB, path string, data []byte) string {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFindRouters(t *testing.T) {
	named := func(host string) []byte {
		return packed(t, "edge", func(c *capture.Contents) { c.Meta.Hostname = host })
	}
	fleet, broken := t.TempDir(), t.TempDir()
	north := write(t, filepath.Join(fleet, "a.tgz"), named("north"))
	south := write(t, filepath.Join(fleet, "no-ending"), named("south"))
	write(t, filepath.Join(fleet, "README"), []byte("Captures of last night.\n"))
	if err := os.CopyFS(filepath.Join(fleet, "west"), os.DirFS(dumps+"bras")); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(broken, "a.tgz"), named("north"))
	write(t, filepath.Join(broken, "b.tgz"), nil)
	arp, list, text := dumps+"edge/arp.bin", dumps+"edge/iflist.bin", dumps+"edge/ngctl-list.txt"

	for name, c := range map[string]struct {
		paths, want []string
		refusal     string
	}{
		"captures":               {paths: []string{south, north}, want: []string{"south", "north"}},
		"folders":                {paths: []string{dumps + "edge", dumps + "isp/"}, want: []string{"edge", "isp"}},
		"a folder of routers":    {paths: []string{fleet}, want: []string{"north", "south", "west"}},
		"stdin":                  {paths: []string{"-", north}, want: []string{"piped", "north"}},
		"single files":           {paths: []string{arp, list}, want: []string{"arp.bin"}},
		"a file and a capture":   {paths: []string{text, north}, want: []string{"north"}},
		"a file, then two":       {paths: []string{text, north, south}, refusal: "ngctl-list.txt is a single file among several routers"},
		"two, then a file":       {paths: []string{fleet, text}, refusal: "ngctl-list.txt is a single file among several routers"},
		"one router twice":       {paths: []string{north, fleet}, want: []string{"north", "south", "west"}, refusal: `both of the router "north"`},
		"a broken capture":       {paths: []string{broken}, want: []string{"north"}, refusal: "b.tgz: the file is empty"},
		"a missing capture":      {paths: []string{"nowhere", north}, want: []string{"north"}, refusal: "nowhere: "},
		"a file that is missing": {paths: []string{arp, "nowhere"}, refusal: "nowhere: "},
		"an empty folder":        {paths: []string{t.TempDir()}, refusal: "not a capture"},
	} {
		stdin := func() (io.Reader, error) { return bytes.NewReader(named("piped")), nil }
		routers, err := capture.FindRouters(c.paths, capture.Options{Stdin: stdin})
		var got []string
		for _, unopened := range routers {
			r, failure := unopened.Open()
			if failure != nil {
				err = failure
				continue
			}
			got = append(got, r.RouterName())
		}
		if !slices.Equal(got, c.want) || (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %q, %v; want %q, %q", name, got, err, c.want, c.refusal)
		}
	}
}

func TestWhatAFailedCopyLeavesCountsAsARouter(t *testing.T) {
	whole := synth.Tar(synth.QinQ(1, 1).Files())
	for _, c := range []struct {
		good, other, content string
		routers              int
	}{
		{"east", "west", "ssh: connection refused\n", 2},
		{"east.example.net", "west.example.org", "", 2},
		{"east.tgz", "west/", "", 2},
		{"east.tgz", "README", "These are our routers.\n", 1},
	} {
		folder := t.TempDir()
		err := os.WriteFile(filepath.Join(folder, c.good), whole, 0o600)
		if other := filepath.Join(folder, c.other); strings.HasSuffix(c.other, "/") {
			err = errors.Join(err, os.Mkdir(other, 0o700))
		} else {
			err = errors.Join(err, os.WriteFile(other, []byte(c.content), 0o600))
		}
		got, openErr := capture.FindRouters([]string{folder}, capture.Options{})
		if err := errors.Join(err, openErr); err != nil || len(got) != c.routers {
			t.Errorf("%+v gives %d, %v", c, len(got), err)
		}
	}
}
