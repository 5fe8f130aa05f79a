package capture

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"unicode/utf8"

	"github.com/ngarp/ngarp/parse"
)

// Link is one element of links.json.
type Link struct {
	Name        Text    `json:"name"`
	Description Text    `json:"description,omitempty"`
	Parent      *Text   `json:"vlan_parent,omitempty"` // empty if the VLAN has none
	Tag         *uint16 `json:"vlan_tag,omitempty"`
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
	data, err := json.MarshalIndent(append([]Link{}, links...), "", " ")
	return append(data, '\n'), err
}

// linkTable is links.json as a source.Links.
type linkTable map[string]Link

func parseLinks(data []byte) (linkTable, error) {
	var links []Link
	if err := decodeJSON(data, &links); err != nil {
		return nil, err
	}
	table := make(linkTable, len(links))
	for _, link := range links {
		table[string(link.Name)] = link
	}
	return table, nil
}

func (t linkTable) Description(ifc *parse.Interface) (string, error) {
	return string(t[string(ifc.Name)].Description), nil
}

var errNoParent = errors.New("no parent and valid tag were recorded")

func (t linkTable) VLAN(ifc *parse.Interface) (parent string, tag uint16, err error) {
	link := t[string(ifc.Name)]
	if link.Parent == nil || link.Tag == nil || *link.Tag > 4095 {
		return "", 0, errNoParent
	}
	return string(*link.Parent), *link.Tag, nil
}
