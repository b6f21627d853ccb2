package yamldoc

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gpujob/gpujob/internal/diag"
)

// converter turns yaml.v3's nodes, whose size has been checked, into Nodes.
type converter struct {
	saved, page *page
	cursor      cursor
	anchors     map[*yaml.Node]converted
	mistakes    diag.List
}

// converted is an anchor's node, and the mistakes in it, which belong to each document that uses it.
type converted struct {
	node     *Node
	mistakes diag.List
}

func (c *converter) report(mistake *diag.Error) {
	if len(c.mistakes) < MostErrors {
		c.mistakes = append(c.mistakes, mistake)
	}
}

// place returns a Broken node with the position of one of yaml.v3's.
func (c *converter) place(from *yaml.Node) *Node {
	offset := c.cursor.seek(c.page, from.Line, from.Column)
	return &Node{page: c.page, style: from.Style, line: int32(from.Line), column: int32(from.Column), offset: int32(offset)}
}

func (c *converter) convert(from *yaml.Node, within context) *Node {
	if from.Kind == yaml.AliasNode {
		from = from.Alias
	}
	if from.Anchor == "" {
		return c.build(from, within)
	}
	done, ok := c.anchors[from]
	if !ok {
		outer := c.mistakes
		c.mistakes = nil
		done.node = c.build(from, within)
		done.mistakes, c.mistakes = c.mistakes, outer
		if c.anchors == nil {
			c.anchors = map[*yaml.Node]converted{}
		}
		c.anchors[from] = done
	}
	for _, mistake := range done.mistakes {
		c.report(mistake)
	}
	return done.node
}

func (c *converter) build(from *yaml.Node, within context) *Node {
	node := c.place(from)
	switch {
	case c.misread(from, node, within):
	case from.Kind == yaml.SequenceNode:
		c.list(from, node)
	case from.Kind == yaml.MappingNode:
		c.mapping(from, node)
	case strings.Contains(from.Value, blank) && c.page != c.saved:
	case strings.Contains(from.Value, "\x00"):
		c.report(diag.At(node.Pos(), "a value cannot hold a zero byte"))
	case isEmpty(from):
		c.report(diag.At(node.Pos(), "the value is empty").WithHint("give it one, or remove it"))
	default:
		node.Kind, node.Text = Scalar, from.Value
	}
	return node
}

func isEmpty(from *yaml.Node) bool {
	return from.Kind == yaml.ScalarNode && from.Style == 0 && (from.Value == "" || from.Value == "~")
}

func isPlain(from *yaml.Node) bool { return from.Kind == yaml.ScalarNode && from.Style == 0 }

func contextInside(from *yaml.Node) context {
	switch {
	case from.Style&yaml.FlowStyle == 0:
		return inBlock
	case from.Kind == yaml.MappingNode:
		return inFlowMapping
	}
	return inFlowList
}

func (c *converter) list(from *yaml.Node, node *Node) {
	node.Kind, node.Items = List, make([]*Node, 0, len(from.Content))
	within := contextInside(from)
	for rest := from.Content; len(rest) > 0; {
		item, taken := c.value(rest, within)
		node.Items, rest = append(node.Items, item), rest[taken:]
	}
}

// value converts the first of siblings, and says how many of them its author meant as that one value.
func (c *converter) value(siblings []*yaml.Node, within context) (*Node, int) {
	if taken := c.splitValue(siblings, within); taken > 1 {
		return c.place(siblings[0]), taken
	}
	return c.convert(siblings[0], within), 1
}

func (c *converter) mapping(from *yaml.Node, node *Node) {
	node.Kind, node.Entries = Mapping, make([]Entry, 0, len(from.Content)/2)
	within := contextInside(from)
	seen := map[string]int{}
	var merged []Entry
	mergeAt := 0
	for rest := from.Content; len(rest) > 1; {
		key, taken := c.key(rest[0], seen), 1
		switch {
		case key == nil:
			node.Damaged = true
		case strings.HasPrefix(key.Text, "x-"):
		case rest[0].Tag == "!!merge":
			merged, mergeAt = c.merged(key, c.convert(rest[1], within), node), len(node.Entries)
		case isEmpty(rest[1]) && rest[1].Anchor == "" && !c.startsWithTag(rest[1]):
			c.report(c.emptyValue(key, within, node))
			key.Text, _, _ = strings.Cut(key.Text, ":") // the n of {n:1} is declared all the same
			node.Entries, node.Damaged = append(node.Entries, Entry{key, c.place(rest[0])}), true
		default:
			var value *Node
			value, taken = c.value(rest[1:], within)
			node.Entries = append(node.Entries, Entry{key, value})
			node.Damaged = node.Damaged || value.Kind == Broken
		}
		rest = rest[1+taken:]
	}
	merged = slices.DeleteFunc(merged, func(entry Entry) bool {
		_, given := seen[entry.Key.Text]
		seen[entry.Key.Text] = 0
		return given
	})
	node.Entries = slices.Insert(node.Entries, mergeAt, merged...)
}

// key converts a key, or reports it and returns nil. seen has the line of each earlier key.
func (c *converter) key(from *yaml.Node, seen map[string]int) *Node {
	key := c.place(from)
	if from.Kind == yaml.AliasNode {
		from = from.Alias
	}
	key.Kind, key.Text = Scalar, from.Value
	first, repeated := seen[key.Text]
	switch {
	case from.Kind != yaml.ScalarNode || key.Text == "":
		c.report(diag.At(key.Pos(), "a key must be a name").WithHint("a value that begins with a bracket or a brace of its own goes in quotes"))
	case strings.Contains(key.Text, blank) && c.page != c.saved:
	case repeated:
		c.report(diag.At(key.Pos(), "the key %q is repeated: it is on line %d already", key.Text, first).
			WithHint("remove one of the duplicates; to check an array twice, make `verify` a list"))
	default:
		seen[key.Text] = int(key.line)
		return key
	}
	return nil
}

// merged returns the entries that `<<` brings into a mapping, the winning ones first.
func (c *converter) merged(key, value, into *Node) []Entry {
	var entries []Entry
	for _, source := range value.Elements() {
		if source.Kind == Scalar || source.Kind == List {
			c.report(diag.At(key.Pos(), "`<<` merges a mapping or a list of mappings").WithHint("name an anchor with a star: <<: *defaults"))
		}
		into.Damaged = into.Damaged || source.Damaged || source.Kind != Mapping
		entries = append(entries, source.Entries...)
	}
	return entries
}
