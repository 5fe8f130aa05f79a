package plugin

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/capture"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/check"
	"github.com/ngarp/ngarp/internal/render"
)

// request has the command line's options under their long names.
type request struct {
	Command string `json:"command"`
	Slot    *int32 `json:"slot"`
	Before  *int32 `json:"before"`
	After   *int32 `json:"after"`

	Args       list `json:"args"`
	Interface  list `json:"interface"`
	State      list `json:"state"`
	Node       list `json:"node"`
	Circuit    list `json:"circuit"`
	Route      list `json:"route"`
	Sort       list `json:"sort"`
	Columns    list `json:"columns"`
	Skip       list `json:"skip"`
	IPv4       bool `json:"ipv4"`
	IPv6       bool `json:"ipv6"`
	NoNetgraph bool `json:"no_netgraph"`
	All        bool `json:"all"`
	Unheard    bool `json:"unheard"`
	MaxMACs    int  `json:"max_macs"`
	MinSilent  int  `json:"min_silent"`
}

// keysOf lists what each command takes besides command, slot and columns.
var keysOf = map[string][]string{
	"list":  {"args", "interface", "state", "node", "circuit", "ipv4", "ipv6", "no_netgraph", "route", "sort"},
	"nodes": {"args", "interface", "node", "circuit", "all", "sort"},
	"diff":  {"args", "interface", "state", "node", "circuit", "ipv4", "ipv6", "no_netgraph", "before", "after", "unheard"},
	"check": {"skip", "max_macs", "min_silent"},
}

// list is an array of strings, or one string.
type list []string

func (l *list) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]string)(l))
	}
	*l = make(list, 1)
	return json.Unmarshal(data, &(*l)[0])
}

// parseRequest refuses a key that its command would ignore.
func parseRequest(text []byte) (request, error) {
	defaults := check.Defaults()
	req := request{MaxMACs: defaults.MaxMACs, MinSilent: defaults.MinSilent}
	if err := json.Unmarshal(text, &req); err != nil {
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			return req, fmt.Errorf("the request, at byte %d: %w", syntax.Offset, err)
		}
		return req, fmt.Errorf("the request: %w", err)
	}
	allowed := keysOf[req.Command]
	if allowed == nil {
		return req, fmt.Errorf("the request: %q is no command; use list, nodes, check or diff", req.Command)
	}
	allowed = slices.Concat([]string{"command", "slot", "columns"}, allowed)
	var given map[string]json.RawMessage
	err := json.Unmarshal(text, &given)
	for _, key := range slices.Sorted(maps.Keys(given)) {
		if !slices.Contains(allowed, key) {
			return req, fmt.Errorf("the request: %s has no key %q; it has %s", req.Command, key, strings.Join(allowed, ", "))
		}
	}
	return req, err
}

func (r *request) failureStatus() int {
	if r.Command == "check" {
		return int(check.Unknown)
	}
	return query.StatusError
}

func (p *Plugin) slot(number *int32) (*capture.Recording, error) {
	number = cmp.Or(number, new(int32))
	if p.slots[*number] == nil {
		return nil, fmt.Errorf("slot %d is empty", *number)
	}
	return p.slots[*number], nil
}

func (p *Plugin) run(r *request) (*query.Report, error) {
	src, err := p.slot(cmp.Or(r.Before, r.Slot))
	if err != nil {
		return nil, err
	}
	o := render.Options{Format: render.JSON, Columns: r.Columns}
	selection := query.Selection{
		Args: r.Args, IPv4: r.IPv4, IPv6: r.IPv6, Interfaces: r.Interface, States: r.State,
		Nodes: r.Node, Circuits: r.Circuit, NoNetgraph: r.NoNetgraph,
	}
	switch r.Command {
	case "list":
		return query.List(src, query.ListRequest{Selection: selection, Routes: r.Route, Sort: r.Sort}, o)
	case "nodes":
		return query.Nodes(src, query.NodesRequest{Selection: selection, All: r.All, Sort: r.Sort}, o)
	case "check":
		return query.Check(src, check.Options{Skip: r.Skip, MaxMACs: r.MaxMACs, MinSilent: r.MinSilent}, o)
	}
	if r.After == nil || r.Before != nil && r.Slot != nil {
		return nil, errors.New(`the request: diff needs two slots, "before" (or "slot") and "after"`)
	}
	after, err := p.slot(r.After)
	if err != nil {
		return nil, err
	}
	return query.Diff(src, after, query.DiffRequest{Selection: selection, Unheard: r.Unheard}, o)
}
