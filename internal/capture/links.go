package capture

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/ngarp/ngarp/internal/source"
	"github.com/ngarp/ngarp/parse"
)

type (
	// Link is one element of links.json, which a live reading fills in too.
	Link = source.Link
	// BridgeHost is an entry of a bridge's table in a [Link].
	BridgeHost = source.BridgeHost
	// MAC is a link address as links.json holds it.
	MAC = source.MAC
	// Text is a string as links.json holds it.
	Text = source.Text
)

// EncodeLinks returns links.json, with one link on each line.
func EncodeLinks(links []Link) ([]byte, error) {
	const usualLink = 64
	data := append(make([]byte, 0, usualLink*len(links)), '[')
	for i := range links {
		line, err := json.Marshal(&links[i])
		if err != nil {
			return nil, err
		}
		data = append(append(append(data, '\n'), line...), ',')
	}
	return append(bytes.TrimSuffix(data, []byte(",")), "\n]\n"...), nil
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
	const shortestLink = len(`{"name":"lo0","fib":1},`)
	links := make([]Link, 0, min(bytes.Count(data, []byte("\n")), len(data)/shortestLink, mostLinks)) // A capture has one on each line.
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
