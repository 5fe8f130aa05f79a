package capture

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/ngarp/ngarp/parse"
)

// Link is one element of links.json. It holds what no dump says about an interface.
type Link struct {
	Name        Text `json:"name"`
	Description Text `json:"description,omitempty"`
	// Parent and Tag are those of a vlan(4) interface. Parent is empty if it has none.
	Parent *Text   `json:"vlan_parent,omitempty"`
	Tag    *uint16 `json:"vlan_tag,omitempty"`
	// FIB is nil for FIB 0, unless [Meta.UnlistedFIBsUnknown] is set.
	FIB *uint16 `json:"fib,omitempty"`
	// BridgeHosts is the host table of an if_bridge. It is nil if that was not read.
	BridgeHosts   []BridgeHost `json:"bridge_hosts,omitzero"`
	BridgeMembers []Text       `json:"bridge_members,omitempty"`
	// NoEiface says that the interface is known to have another driver than ng_eiface.
	NoEiface bool `json:"no_eiface,omitempty"`
	// Changed says that the interface was replaced, or still being made, during the capture.
	Changed bool `json:"changed,omitempty"`
}

// IsEmpty reports whether the link says nothing but its name.
func (l *Link) IsEmpty() bool {
	return l.Description == "" && l.Parent == nil && l.Tag == nil && l.FIB == nil && l.BridgeHosts == nil && l.BridgeMembers == nil && !l.NoEiface && !l.Changed
}

// BridgeHost is a MAC that an if_bridge has heard, and the member that it is behind.
type BridgeHost struct {
	MAC    MAC  `json:"mac"`
	Member Text `json:"member"`
}

// MAC is a link-layer address, which JSON holds in hex with colons.
type MAC parse.MAC

// MarshalText implements [encoding.TextMarshaler].
func (m MAC) MarshalText() ([]byte, error) { return parse.MAC(m).AppendTo(nil), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (m *MAC) UnmarshalText(text []byte) (err error) {
	if *m, err = hex.DecodeString(strings.ReplaceAll(string(text), ":", "")); err != nil {
		return fmt.Errorf("%.40q is no MAC", text)
	}
	return nil
}

// Text is any bytes: a JSON string if they are UTF-8, else {"hex": "..."}.
type Text string

type hexText struct {
	Hex string `json:"hex"`
}

// MarshalJSON implements [json.Marshaler].
func (t Text) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(t)) {
		return json.Marshal(string(t))
	}
	return json.Marshal(hexText{hex.EncodeToString([]byte(t))})
}

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return json.Unmarshal(data, (*string)(t))
	}
	var wrapped hexText
	if err := json.Unmarshal(data, &wrapped); err != nil {
		return err
	}
	raw, err := hex.DecodeString(wrapped.Hex)
	*t = Text(raw)
	return err
}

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
		if link := &links[i]; link.hasOnlyADescription() && link.Name.isPlain() && link.Description.isPlain() {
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

func (l *Link) hasOnlyADescription() bool {
	rest := *l
	rest.Description = ""
	return l.Description != "" && rest.IsEmpty()
}

// isPlain reports whether the text can stand between JSON's quotes as it is.
func (t Text) isPlain() bool {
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
