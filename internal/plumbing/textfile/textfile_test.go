package textfile_test

import (
	"bytes"
	"testing"

	"github.com/ngarp/ngarp/internal/plumbing/textfile"
)

func TestNormalize(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"empty":                {"", ""},
		"line ends":            {"a\r\nb\rc\r\r\nd\n\r\re", "a\nb\nc\nd\n\n\ne"},
		"joined files":         {"\ufeffa\n\ufeffb\n", "a\nb\n"},
		"end-of-file mark":     {"a\x1ab\x1a", "a\x1ab"},
		"not UTF-8":            {"a\xff\xfe\xe9\r\n", "a\xff\xfe\xe9\n"},
		"not UTF-8, with mark": {"\ufeff\xe9", "\xe9"},
		"little-endian":        {"\xff\xfe\xe9\x00\r\x00\n\x00\x3d\xd8\x42\xde", "é\n🙂"},
		"big-endian":           {"\xfe\xff\x00\xe9\x00\r\x00\n\xd8\x3d\xde\x42", "é\n🙂"},
		"joined UTF-16":        {"\xff\xfea\x00\xff\xfeb\x00", "ab"},
		"only a mark":          {"\xff\xfe", ""},
		"half a code unit":     {"\xff\xfea\x00b", "a"},
		"half a pair":          {"\xff\xfe\x3d\xd8a\x00\x3d\xd8", "\ufffda\ufffd"},
	} {
		text := []byte(c.text)
		if got := textfile.Normalize(text); string(got) != c.want || string(text) != c.text {
			t.Errorf("%s: got %q, want %q; the argument is now %q", name, got, c.want, text)
		}
	}
}

func TestCleanTextIsNotCopied(t *testing.T) {
	text := bytes.Repeat([]byte("ngeth0 é\n"), 1000)
	got := textfile.Normalize(text[:100])
	if &got[0] != &text[0] {
		t.Error("the text was copied")
	}
	if cap(got) != len(got) {
		t.Error("appending to the result would overwrite what follows the text")
	}
}
