package view

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ngarp/ngarp/internal/query/nodes"
	"github.com/ngarp/ngarp/internal/render"
	"github.com/ngarp/ngarp/ngbridge"
	"github.com/ngarp/ngarp/router"
)

// Picture is some nodes, and all that lies between them and their trunks.
type Picture struct {
	// drawn has the vertices that are nearest to a trunk first.
	drawn []*vertex
}

type vertex struct {
	node *ngbridge.Node
	// row is nil unless the node was selected.
	row   *nodes.Row
	edges []edge
	// degree counts the peers that are still in the picture.
	degree int
	// position is the vertex's place in the drawing order, from 1.
	position int
	// anchor says that the node is a trunk, which is never pruned.
	anchor bool
	pruned bool
}

// edge is a hook, or the tie of a vlan(4) interface to its parent.
type edge struct {
	to     *vertex
	hook   string
	tag    string
	dashed bool
}

// NewPicture selects what to draw. The snapshot must have its hooks.
func NewPicture(snap *router.Snapshot, rows []nodes.Row) *Picture {
	all, byNode := vertices(snap)
	for i := range rows {
		byNode[rows[i].Port.Node].row = &rows[i]
	}
	prune(all)

	// Only the connected parts that hold a selected node remain, each drawn
	// outwards from its trunks.
	var selected []*vertex
	for _, v := range all {
		if v.row != nil {
			selected = append(selected, v)
		}
	}
	reached := spread(selected)
	for _, v := range reached {
		v.position = 0
	}
	trunks := slices.DeleteFunc(reached, func(v *vertex) bool { return !v.anchor })
	slices.SortFunc(trunks, func(a, b *vertex) int { return cmp.Compare(a.node.ID, b.node.ID) })
	return &Picture{drawn: spread(trunks, selected...)}
}

func vertices(snap *router.Snapshot) ([]*vertex, map[*ngbridge.Node]*vertex) {
	var all []*vertex
	byNode, byInterface := map[*ngbridge.Node]*vertex{}, map[string]*vertex{}
	for _, n := range snap.Nodes {
		v := &vertex{node: n.Node, anchor: n.Type == ngbridge.TypeEther}
		all, byNode[n.Node] = append(all, v), v
		if n.Interface != nil {
			byInterface[string(n.Interface.Name)] = v
		}
	}
	hooks := snap.Hooks
	for _, n := range snap.Nodes {
		v := byNode[n.Node]
		for ; len(hooks) > 0 && hooks[0].Node == n.Node; hooks = hooks[1:] {
			if hook := hooks[0]; byNode[hook.Peer] != nil {
				e := edge{to: byNode[hook.Peer], hook: hook.Name}
				if hook.Tagged {
					e.tag = fmt.Sprint("tag ", hook.Tag)
				}
				v.edges = append(v.edges, e)
			}
		}
		if n.Interface == nil || n.Interface.Details == nil {
			continue
		}
		if vlan := n.Interface.Details; byInterface[vlan.Parent] != nil {
			parent := byInterface[vlan.Parent]
			parent.edges = append(parent.edges, edge{to: v, hook: "vlan(4)", tag: fmt.Sprint("tag ", vlan.Tag), dashed: true})
			v.edges, v.anchor = append(v.edges, edge{to: parent, dashed: true}), false
		}
	}
	return all, byNode
}

// prune drops the branches that end in no selected node and in no trunk.
func prune(all []*vertex) {
	var leaves []*vertex
	for _, v := range all {
		v.degree = len(v.edges)
		if v.degree <= 1 {
			leaves = append(leaves, v)
		}
	}
	for i := 0; i < len(leaves); i++ {
		v := leaves[i]
		if v.pruned || v.anchor || v.row != nil {
			continue
		}
		v.pruned = true
		for _, e := range v.edges {
			e.to.degree--
			if e.to.degree == 1 {
				leaves = append(leaves, e.to)
			}
		}
	}
}

// spread numbers what can be reached from some vertices, breadth first, and then
// from each of the others in turn.
func spread(first []*vertex, others ...*vertex) (order []*vertex) {
	visit := func(v *vertex) {
		if v.position == 0 && !v.pruned {
			order = append(order, v)
			v.position = len(order)
		}
	}
	for _, v := range first {
		visit(v)
	}
	for done := 0; done < len(order) || len(others) > 0; {
		if done == len(order) {
			visit(others[0])
			others = others[1:]
			continue
		}
		for _, e := range order[done].edges {
			visit(e.to)
		}
		done++
	}
	return order
}

// Len returns the number of nodes in the picture.
func (p *Picture) Len() int { return len(p.drawn) }

// Write writes the picture in Graphviz's dot language.
func (p *Picture) Write(w io.Writer) error {
	var out strings.Builder
	out.WriteString("digraph netgraph {\n\trankdir=LR;\n" +
		"\tnode [shape=box, style=\"rounded,filled\", fillcolor=gray95, fontname=Helvetica, fontsize=11];\n" +
		"\tedge [dir=none, fontname=Helvetica, fontsize=9];\n")
	for _, v := range p.drawn {
		fmt.Fprintf(&out, "\t\"%v\" [label=%s%s];\n", v.node.ID, label(v.lines()...), v.color())
	}
	for _, v := range p.drawn {
		for _, e := range v.edges {
			if e.to.position < v.position {
				continue
			}
			style := ""
			if e.dashed {
				style = ", style=dashed"
			}
			fmt.Fprintf(&out, "\t\"%v\" -> \"%v\" [label=%s%s];\n", v.node.ID, e.to.node.ID, label(e.hook, e.tag), style)
		}
	}
	out.WriteString("}\n")
	_, err := io.WriteString(w, out.String())
	return err
}

func (v *vertex) lines() []string {
	lines := []string{fmt.Sprintf("%v (%s)", v.node, v.node.Type)}
	if v.row == nil {
		return lines
	}
	if name := string(v.row.InterfaceName()); name != "" && name != v.node.Name {
		lines = append(lines, "interface "+name)
	}
	if circuit := v.row.Circuit(); len(circuit.Tags) > 0 {
		lines = append(lines, circuit.String())
	}
	return lines
}

func (v *vertex) color() string {
	switch {
	case v.anchor:
		return ", fillcolor=lightblue"
	case v.row == nil || !v.node.Type.IsInterface():
		return ""
	case v.row.Interface == nil || !v.row.Circuit().Known():
		return ", fillcolor=mistyrose"
	}
	return ", fillcolor=honeydew2"
}

var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

func label(lines ...string) string {
	lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" })
	for i, line := range lines {
		lines[i] = dotEscapes.Replace(render.Printable(line))
	}
	return `"` + strings.Join(lines, `\n`) + `"`
}
