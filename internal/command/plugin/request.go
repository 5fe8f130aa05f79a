package plugin

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/command/ask"
	"github.com/ngarp/ngarp/internal/match"
	"github.com/ngarp/ngarp/internal/plumbing/oui"
	"github.com/ngarp/ngarp/internal/query"
	"github.com/ngarp/ngarp/internal/query/check"
	"github.com/ngarp/ngarp/internal/query/diff"
	"github.com/ngarp/ngarp/internal/query/list"
	"github.com/ngarp/ngarp/internal/query/metrics"
	"github.com/ngarp/ngarp/internal/query/nodes"
	"github.com/ngarp/ngarp/internal/query/show"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/router"
)

// request has the command line's options under their long names.
type request struct {
	Command string `json:"command"`
	Slot    slots  `json:"slot"`
	Before  slots  `json:"before"`
	After   slots  `json:"after"`
	Since   slots  `json:"since"`
	By      string `json:"by"`
	At      string `json:"at"`
	// From and Until are history's --since and --until, because "since" names a slot.
	From  string `json:"from"`
	Until string `json:"until"`
	// Vendors has the text of each file that the command line names.
	Vendors words `json:"vendors"`

	// File has the text of a subscriber file.
	File      string  `json:"file"`
	Column    words   `json:"column"`
	DryRun    bool    `json:"dry_run"`
	Prune     bool    `json:"prune"`
	MaxRemove *uint16 `json:"max_remove"`

	Args          words `json:"args"`
	Interface     words `json:"interface"`
	State         words `json:"state"`
	Node          words `json:"node"`
	Circuit       words `json:"circuit"`
	Route         words `json:"route"`
	Sort          words `json:"sort"`
	Columns       words `json:"columns"`
	Skip          words `json:"skip"`
	Ignore        words `json:"ignore"`
	Status        words `json:"status"`
	Summary       bool  `json:"summary"`
	IPv4          bool  `json:"ipv4"`
	IPv6          bool  `json:"ipv6"`
	NoNetgraph    bool  `json:"no_netgraph"`
	All           bool  `json:"all"`
	Unheard       bool  `json:"unheard"`
	PerSubscriber bool  `json:"per_subscriber"`
	FIB           *int  `json:"fib"`
	MaxMACs       int   `json:"max_macs"`
	MinSilent     int   `json:"min_silent"`
}

// keysOf lists what each command takes besides command, slot and columns.
var keysOf = map[string][]string{
	"list":    {"args", "interface", "state", "node", "circuit", "ipv4", "ipv6", "no_netgraph", "route", "fib", "sort"},
	"nodes":   {"args", "interface", "node", "circuit", "all", "sort"},
	"diff":    {"args", "interface", "state", "node", "circuit", "ipv4", "ipv6", "no_netgraph", "before", "after", "unheard", "by"},
	"show":    {"args", "status", "summary", "vendors", "sort"},
	"check":   {"skip", "ignore", "max_macs", "min_silent"},
	"metrics": {"per_subscriber"},
	"history": {"args", "at", "from", "until"},
	"top":     {"args", "since", "by", "sort"},
	"export":  {},
	"apply":   {"dry_run", "file", "column", "prune", "max_remove"},
}

// oneOrMore is an array, for which its only element can stand.
type oneOrMore[T any] []T

type (
	words = oneOrMore[string]
	slots = oneOrMore[int32]
)

func (l *oneOrMore[T]) UnmarshalJSON(data []byte) error {
	if data[0] == '[' || string(data) == "null" {
		return json.Unmarshal(data, (*[]T)(l))
	}
	*l = make([]T, 1)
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
		return req, fmt.Errorf("the request: %q is no command; use one of %s", req.Command, strings.Join(slices.Sorted(maps.Keys(keysOf)), ", "))
	}
	allowed = slices.Concat([]string{"command", "slot", "columns"}, allowed)
	given, err := keysIn(text)
	for i, key := range given {
		if !slices.Contains(allowed, key) {
			return req, fmt.Errorf("the request: %s has no key %q; it has %s", req.Command, key, strings.Join(allowed, ", "))
		}
		if slices.Contains(given[:i], key) {
			return req, fmt.Errorf("the request has the key %q twice; give several values as an array", key)
		}
	}
	return req, err
}

// keysIn returns the keys of a JSON object in order. Decoding it would hide a repeated one.
func keysIn(object []byte) (keys []string, err error) {
	decoder := json.NewDecoder(bytes.NewReader(object))
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	for decoder.More() {
		key, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		if err := decoder.Decode(new(json.RawMessage)); err != nil {
			return nil, err
		}
		keys = append(keys, fmt.Sprint(key))
	}
	return keys, nil
}

func (r *request) makers() (oui.Makers, error) {
	makers := oui.Makers{}
	for i, list := range r.Vendors {
		if list == "" {
			continue
		}
		if err := makers.Add(fmt.Sprintf(`list %d of the request's "vendors"`, i+1), strings.NewReader(list)); err != nil {
			return nil, err
		}
	}
	return makers, nil
}

func (r *request) failureStatus() int {
	if r.Command == "check" {
		return int(check.Unknown)
	}
	return query.StatusError
}

// routers returns the router in each of some slots, or in slot 0 if none is named.
func (p *Plugin) routers(numbers slots) (routers []*router.Router, err error) {
	if len(numbers) == 0 {
		numbers = slots{0}
	}
	seen := map[int32]bool{}
	for _, number := range numbers {
		switch {
		case p.slots[number] == nil:
			return nil, fmt.Errorf("slot %d is empty", number)
		case seen[number]:
			return nil, fmt.Errorf("slot %d is named twice", number)
		}
		seen[number], routers = true, append(routers, router.FromSource(p.slots[number]))
	}
	return routers, nil
}

func (p *Plugin) run(r *request) (*ask.Report, error) {
	if r.Command == "history" {
		return p.history(r)
	}
	routers, err := p.routers(slices.Concat(r.Before, r.Slot))
	if r.Command == "diff" && (r.After == nil || r.Before != nil && r.Slot != nil) {
		err = errors.New(`the request: diff needs two slots, "before" (or "slot") and "after"`)
	}
	if err != nil {
		return nil, err
	}
	ctx, o := context.Background(), ask.Output{Options: render.Options{Format: render.JSON, Columns: r.Columns}, Sort: r.Sort}
	selection := match.Request{
		Keys: r.Args, IPv4: r.IPv4, IPv6: r.IPv6, Interfaces: r.Interface, States: r.State,
		Nodes: r.Node, Circuits: r.Circuit, NoNetgraph: r.NoNetgraph,
	}
	switch r.Command {
	case "list":
		return ask.List(ctx, routers, list.Request{Request: selection, Routes: r.Route, FIB: r.FIB}, nil, o)
	case "show":
		makers, err := r.makers()
		if err != nil {
			return nil, err
		}
		return ask.Show(ctx, routers, show.Request{Keys: r.Args, Statuses: r.Status, Summary: r.Summary}, makers, o)
	case "diff":
		after, err := p.routers(r.After)
		if err != nil {
			return nil, err
		}
		return ask.DiffBy(ctx, r.By, routers, after, diff.Request{Request: selection, Unheard: r.Unheard}, o)
	case "nodes":
		return ask.Nodes(ctx, routers, nodes.Request{Request: selection, All: r.All}, ask.NodeRows, o)
	case "check":
		return ask.Check(ctx, routers, check.Options{Skip: r.Skip, MaxMACs: r.MaxMACs, MinSilent: r.MinSilent, Ignore: r.Ignore}, o)
	}
	src, err := ask.One(r.Command, routers)
	if err != nil {
		return nil, err
	}
	switch r.Command {
	case "top":
		return p.top(ctx, r, src, o)
	case "export":
		return ask.Export(ctx, src, o)
	case "apply":
		return r.dryRun(ctx, src, o)
	}
	return ask.Metrics(ctx, src, metrics.Options{PerSubscriber: r.PerSubscriber}, o)
}

func (p *Plugin) top(ctx context.Context, r *request, after *router.Router, o ask.Output) (*ask.Report, error) {
	if len(r.Since) != 1 {
		return nil, errors.New(`the request: top needs "since", the one slot that has the earlier capture`)
	}
	before, err := p.routers(r.Since)
	if err != nil {
		return nil, err
	}
	return ask.TopSince(ctx, before[0], after, ask.TopRequest{Keys: r.Args, By: r.By}, o)
}
