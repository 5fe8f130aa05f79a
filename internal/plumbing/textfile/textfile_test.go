package textfile_test

import (
	"testing"

	"github.com/ngarp/ngarp/internal/plumbing/textfile"
)

func TestNormalize(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"empty":                {"", ""},
		"line ends":            {"a\r\nb\rc\r\r\nd\n\r\re", "a\nb\nc\nd\n\n\ne"},
		"U+FEFF in the text":   {"\ufeffa \ufeffb\n", "a \ufeffb\n"},
		"end-of-file mark":     {"a\x1ab\x1a", "a\x1ab"},
		"not UTF-8":            {"a\xff\xfe\xe9\r\n", "a\xff\xfe\xe9\n"},
		"not UTF-8, with mark": {"\ufeff\xe9", "\xe9"},
		"little-endian":        {"\xff\xfe\xe9\x00\r\x00\n\x00\x3d\xd8\x42\xde", "é\n🙂"},
		"big-endian":           {"\xfe\xff\x00\xe9\x00\r\x00\n\xd8\x3d\xde\x42", "é\n🙂"},
		"only a mark":          {"\xff\xfe", ""},
		"half a code unit":     {"\xff\xfea\x00b", "a\ufffd"},
		"half a pair":          {"\xff\xfe\x3d\xd8a\x00\x3d\xd8", "\ufffda\ufffd"},
	} {
		text := []byte(c.text)
		if got := textfile.Normalize(text); string(got) != c.want || string(text) != c.text {
			t.Errorf("%s: got %q, want %q; the argument is now %q", name, got, c.want, text)
		}
	}
}
