package yamldoc

import (
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gpujob/gpujob/internal/diag"
)

const (
	mostBytes     = 16 << 20
	mostNodes     = 1_000_000
	mostDepth     = 100
	mostTextBytes = 4 * mostBytes // after aliases

	useFiles = "keep large arrays in a .npy file, and name it with `file`"
)

func tooManyNodes(pos diag.Pos) *diag.Error {
	return diag.At(pos, "the file passes the limit of 1,000,000 YAML nodes, with aliases expanded").WithHint(useFiles)
}

func tooDeep(pos diag.Pos) *diag.Error {
	return diag.At(pos, "the nesting is deeper than the limit of %d levels", mostDepth)
}

// checkDensity refuses a file whose punctuation alone shows too many nodes, since parsing it would take gigabytes.
func checkDensity(p *page) error {
	if len(p.text) < mostNodes {
		return nil
	}
	nodes := 0
	for mark := range outline(p) {
		spaced := mark.offset+1 == len(mark.text) || mark.text[mark.offset+1] == ' '
		switch c := mark.text[mark.offset]; {
		case c == ':' && spaced && mark.depth == 0:
			nodes += 2
		case c == ':' && spaced, mark.offset == 0 && strings.HasPrefix(mark.text, "---"), c == ',' && mark.depth > 0, mark.opens && (c == '[' || c == '{' || c == '-' && spaced):
			nodes++
		}
		if mark.depth > mostDepth {
			return tooDeep(diag.Pos{File: p.path, Line: mark.line})
		}
		if nodes > mostNodes {
			return tooManyNodes(diag.Pos{File: p.path, Line: mark.line})
		}
	}
	return nil
}

// size is what a node amounts to with its aliases expanded.
type size struct{ nodes, bytes, depth int }

// measurer sizes nodes without expanding them.
type measurer struct {
	path    string
	anchors map[*yaml.Node]size // the zero size while the anchor is being measured
}

func checkSize(path string, roots []*yaml.Node) error {
	m := measurer{path, map[*yaml.Node]size{}}
	var total size
	for _, root := range roots {
		if err := m.add(&total, root, 0); err != nil {
			return err
		}
	}
	return nil
}

// add adds a node, which lies inside so many collections, to the size of its parent.
func (m *measurer) add(parent *size, node *yaml.Node, level int) error {
	pos := diag.Pos{File: m.path, Line: node.Line, Column: node.Column}
	own := size{nodes: 1, bytes: len(node.Value)}
	switch node.Kind {
	case yaml.AliasNode:
		own = m.anchors[node.Alias]
		if own.nodes == 0 {
			return diag.At(pos, "the alias *%s lies inside its own anchor, which makes a cycle", node.Value)
		}
	case yaml.SequenceNode, yaml.MappingNode:
		if level >= mostDepth {
			return tooDeep(pos)
		}
		for _, child := range node.Content {
			if err := m.add(&own, child, level+1); err != nil {
				return err
			}
		}
		own.depth++
	}
	if node.Anchor != "" {
		m.anchors[node] = own
	}
	*parent = size{parent.nodes + own.nodes, parent.bytes + own.bytes, max(parent.depth, own.depth)}
	switch {
	case level+own.depth > mostDepth:
		return tooDeep(pos)
	case parent.nodes > mostNodes:
		return tooManyNodes(pos)
	case parent.bytes > mostTextBytes:
		return diag.At(pos, "the file passes the limit of 64 MiB of text, with aliases expanded")
	}
	return nil
}
