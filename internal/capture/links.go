package capture

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/parse"
)

// These are the types of links.json, which a live reading fills in too.
type (
	Link       = source.Link
	BridgeHost = source.BridgeHost
	MAC        = source.MAC
	Text       = source.Text
)

// EncodeLinks returns links.json.
func EncodeLinks(links []Link) ([]byte, error) {
	const usualLine = 64
	data := append(make([]byte, 0, usualLine*len(links)), '[')
	for i := range links {
		if i > 0 {
			data = append(data, ',')
		}
		data = append(data, '\n')
		// Nearly every link of a large router is only a name and a description, and
		// reflection would make those a tenth of the whole capture's time.
		if link := &links[i]; hasOnlyADescription(link) && isPlain(link.Name) && isPlain(link.Description) {
			data = append(append(data, `{"name":"`...), link.Name...)
			data = append(append(append(data, `","description":"`...), link.Description...), `"}`...)
			continue
		}
		line, err := json.Marshal(&links[i])
		if err != nil {
			return nil, err
		}
		data = append(data, line...)
	}
	return append(data, "\n]\n"...), nil
}

func hasOnlyADescription(l *Link) bool {
	rest := *l
	rest.Description = ""
	return l.Description != "" && rest.IsEmpty()
}

// isPlain reports whether the text can stand between JSON's quotes as it is.
func isPlain(t Text) bool {
	return !strings.ContainsFunc(string(t), func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' })
}

// linkTable is links.json by interface name.
type linkTable map[string]*Link

func parseLinks(data []byte) (linkTable, error) {
	// Elements of no size are counted first, if there can be too many.
	if bytes.Count(data, []byte(",")) >= mostLinks {
		var elements []struct{}
		if err := decodeJSON(data, &elements); err != nil {
			return nil, err
		}
		if len(elements) > mostLinks {
			return nil, pastLimit(mostLinks, "interfaces")
		}
	}
	var links []Link
	if err := decodeJSON(data, &links); err != nil {
		return nil, err
	}
	table := make(linkTable, len(links))
	for i := range links {
		table[string(links[i].Name)] = &links[i]
	}
	return table, nil
}

var noLink Link

// of returns what is recorded about an interface, which may be nothing.
func (t linkTable) of(ifc *parse.Interface) *Link { return cmp.Or(t[string(ifc.Name)], &noLink) }
