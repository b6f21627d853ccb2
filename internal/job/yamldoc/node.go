// Package yamldoc reads a YAML file into plain trees with positions. It expands aliases and merges, drops `x-` keys,
// leaves every scalar as the text that was written, and explains what YAML refuses or would silently misread.
package yamldoc

import (
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/gpujob/gpujob/internal/diag"
)

// Kind is the form of a node.
type Kind uint8

// The kinds.
const (
	Broken Kind = iota // its mistake has been reported
	Scalar
	List
	Mapping
)

// String names the form, for messages.
func (k Kind) String() string {
	return [...]string{Broken: "a mistake", Scalar: "a single value", List: "a list", Mapping: "a mapping"}[k]
}

// Node is a value. Aliases share their anchor's node. The methods that look inside a node accept nil.
type Node struct {
	Kind Kind
	// Damaged says that a mapping has a reported mistake, which may be why a key seems to be missing.
	Damaged bool
	Text    string
	Items   []*Node
	Entries []Entry

	page                 *page
	style                yaml.Style
	line, column, offset int32
}

// Entry is a key of a mapping, which is a Scalar, and its value.
type Entry struct{ Key, Value *Node }

// Pos is where the node begins.
func (n *Node) Pos() diag.Pos {
	return diag.Pos{File: n.page.path, Line: int(n.line), Column: int(n.column)}
}

// Is reports whether the node is there and of this kind.
func (n *Node) Is(kind Kind) bool { return n != nil && n.Kind == kind }

// Pairs returns a mapping's entries, and none for any other node.
func (n *Node) Pairs() []Entry {
	if n == nil {
		return nil
	}
	return n.Entries
}

// Elements returns a list's items. Any other node stands for a list of itself.
func (n *Node) Elements() []*Node {
	switch {
	case n == nil:
		return nil
	case n.Kind == List:
		return n.Items
	}
	return []*Node{n}
}

// Find returns a mapping's entry, whose parts are nil if it has no such key.
func (n *Node) Find(key string) Entry {
	for _, entry := range n.Pairs() {
		if entry.Key.Text == key {
			return entry
		}
	}
	return Entry{}
}

// Get returns the value of a key, or nil.
func (n *Node) Get(key string) *Node { return n.Find(key).Value }

// String writes the node on one line, without quotes, for messages.
func (n *Node) String() string {
	var parts []string
	switch n.Kind {
	case List:
		for _, item := range n.Items {
			parts = append(parts, item.String())
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case Mapping:
		for _, entry := range n.Entries {
			parts = append(parts, entry.Key.Text+": "+entry.Value.String())
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return n.Text
}

// Outside returns a scalar that is in no file. Its origin, such as a flag, stands in messages where a file would.
func Outside(origin, text string) *Node {
	return &Node{Kind: Scalar, Text: text, page: &page{path: origin}}
}
