package loader

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"
	"gopkg.in/yaml.v3"

	"github.com/gpujob/gpujob/internal/action"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
	"github.com/gpujob/gpujob/schemas"
)

// The schema judges a document's form: its keys, and what is a list, a mapping or a single value. The planner judges
// what the values say, and passes over those of the wrong form.

var jobSchema = sync.OnceValue(compileSchema)

func compileSchema() *jsonschema.Schema {
	return jsonschema.MustCompileString("gpujob:///job", string(schemas.Job()))
}

// schemaPart is a part of the schema as JSON, to describe mistakes with.
type schemaPart map[string]any

var schemaRoot = sync.OnceValue(func() (root schemaPart) {
	if err := json.Unmarshal(schemas.Job(), &root); err != nil {
		panic(err) // it has been compiled already
	}
	return root
})

func (s schemaPart) part(key string) schemaPart {
	inner, _ := s[key].(map[string]any)
	return inner
}

// target returns the part that this one refers to.
func (s schemaPart) target() schemaPart {
	part := schemaRoot()
	for _, key := range strings.Split(s["$ref"].(string), "/")[1:] {
		part = part.part(key)
	}
	return part
}

// example shows how a key is written, or is empty.
func (s schemaPart) example(key string) string {
	examples, _ := s["examples"].([]any)
	var node yaml.Node
	if len(examples) == 0 && s["$ref"] != nil {
		return s.target().example(key)
	}
	if len(examples) == 0 || node.Encode(examples[0]) != nil {
		return ""
	}
	node.Style |= yaml.FlowStyle
	text, _ := yaml.Marshal(&node) // the node was just made from plain values
	// yaml.v3 quotes the names that YAML 1.1 takes for booleans.
	return fmt.Sprintf("for example, %s: %s", key, strings.NewReplacer(`"y"`, "y", `"N"`, "N", "\n", "").Replace(string(text)))
}

// instance is a node as the validator takes it. Numbers stay text, since only the formula parser may read them.
func instance(node *yamldoc.Node) any {
	switch node.Kind {
	case yamldoc.List:
		// The end of a long run of scalars tells the validator nothing new, and its errors would cost a kilobyte each.
		count := len(node.Items)
		for count > yamldoc.MostErrors && node.Items[count-1].Is(yamldoc.Scalar) && node.Items[count-2].Is(yamldoc.Scalar) {
			count--
		}
		items := make([]any, count)
		for n, item := range node.Items[:count] {
			items[n] = instance(item)
		}
		return items
	case yamldoc.Mapping:
		entries := make(map[string]any, len(node.Entries))
		for _, entry := range node.Entries {
			entries[entry.Key.Text] = instance(entry.Value)
		}
		return entries
	}
	return node.Text
}

// checkForm validates the document against the schema.
func (d *document) checkForm() {
	failed, ok := errors.AsType[*jsonschema.ValidationError](jobSchema().Validate(instance(d.root)))
	if !ok {
		return
	}
	failures := leaves(nil, failed)
	// Unknown keys come first, since one may be why another is missing.
	slices.SortFunc(failures, func(a, b *jsonschema.ValidationError) int {
		if order := strings.Compare(a.InstanceLocation, b.InstanceLocation); order != 0 {
			return order
		}
		return strings.Compare(a.KeywordLocation, b.KeywordLocation)
	})
	for _, failure := range failures {
		if len(d.mistakes) < yamldoc.MostErrors {
			d.describe(locate(d.root, failure))
		}
	}
}

func leaves(found []*jsonschema.ValidationError, failure *jsonschema.ValidationError) []*jsonschema.ValidationError {
	// A choice among words is judged once $NAME has been replaced.
	if strings.Contains(failure.KeywordLocation, "/anyOf") || strings.HasSuffix(failure.KeywordLocation, "/enum") {
		return found
	}
	if len(failure.Causes) == 0 {
		return append(found, failure)
	}
	for _, cause := range failure.Causes {
		found = leaves(found, cause)
	}
	return found
}

// misfit is a node that fails a keyword of the schema.
type misfit struct {
	node    *yamldoc.Node
	pos     diag.Pos // of its key, if it has one
	subject string   // what to call it
	keyword string
	part    schemaPart // the one with the keyword
	example string     // of the nearest key around it
}

func locate(root *yamldoc.Node, failure *jsonschema.ValidationError) misfit {
	m := misfit{node: root, pos: root.Pos(), subject: "a job", part: schemaRoot()}
	for _, escaped := range strings.Split(failure.InstanceLocation, "/")[1:] {
		if m.node.Kind == yamldoc.List {
			index, _ := strconv.Atoi(escaped)
			m.node = m.node.Items[index]
			m.pos, m.subject = m.node.Pos(), strings.Replace("an item of "+m.subject, "an item of `steps`", "a step", 1)
			continue
		}
		key, _ := url.PathUnescape(escaped) // the validator escaped it
		entry := m.node.Find(strings.NewReplacer("~1", "/", "~0", "~").Replace(key))
		m.node, m.pos, m.subject = entry.Value, entry.Key.Pos(), "`"+entry.Key.Text+"`"
	}
	path := strings.Split(failure.KeywordLocation, "/")[1:]
	m.keyword = path[len(path)-1]
	for n, key := range path[:len(path)-1] {
		if key == "$ref" {
			m.part = m.part.target()
		} else {
			m.part = m.part.part(key)
		}
		if n > 0 && path[n-1] == "properties" {
			m.example = m.part.example(key)
		}
	}
	return m
}

func (d *document) describe(m misfit) {
	report := func(pos diag.Pos, hint, format string, args ...any) {
		d.mistakes = append(d.mistakes, diag.At(pos, format, args...).WithHint("%s", hint))
	}
	switch {
	case m.node.Kind == yamldoc.Broken:
	case m.keyword == "additionalProperties":
		d.unknownKeys(m)
	case m.keyword == "type":
		d.doubt(m.node)
		hint := m.node.ColonHint()
		if hint == "" {
			hint = m.example
		}
		report(m.node.Pos(), hint, "%s must be %s, not %s", m.subject, allowedForms(m.part["type"]), m.node.Kind)
	case m.node.Damaged:
	case m.keyword == "required":
		for _, required := range m.part["required"].([]any) {
			if key := required.(string); m.node.Get(key) == nil {
				report(m.pos, m.part.part("properties").part(key).example(key), "%s needs `%s`", m.subject, key)
			}
		}
		m.node.Damaged = true
	case len(m.node.Items)+len(m.node.Entries) == 0:
		report(m.pos, m.example, "%s is empty", m.subject)
	case m.part["minItems"] == m.part["maxItems"]:
		report(m.node.Pos(), m.example, "%s takes %v items, not %d", m.subject, m.part["maxItems"], len(m.node.Items))
	default:
		report(m.node.Pos(), m.example, "%s takes at most %v items, not %d", m.subject, m.part["maxItems"], len(m.node.Items))
	}
}

func allowedForms(types any) string {
	var forms []string
	for kind, name := range map[yamldoc.Kind]string{yamldoc.Scalar: "string", yamldoc.List: "array", yamldoc.Mapping: "object"} {
		if strings.Contains(fmt.Sprint(types), name) {
			forms = append(forms, kind.String())
		}
	}
	slices.Sort(forms)
	return strings.Join(forms, " or ")
}

// otherKeys are what other tools call the keys. By its letters alone, "size" is nearest to "file".
var otherKeys = map[string]string{
	"size": "count", "length": "count", "len": "count", "dtype": "type", "value": "init", "values": "init", "fill": "init",
	"expect": "verify", "check": "verify", "assert": "verify", "expected": "equals", "tolerance": "atol", "tol": "atol",
	"arguments": "args", "blocks": "grid", "path": "source", "src": "source",
}

func (d *document) unknownKeys(m misfit) {
	properties := m.part.part("properties")
	allowed := slices.Sorted(maps.Keys(properties))
	m.node.Damaged = true
	for _, entry := range m.node.Entries {
		key := entry.Key.Text
		reported := entry.Value.Kind == yamldoc.Broken && entry.Value.Pos() == entry.Key.Pos() // as having no value
		if properties[key] != nil || reported || len(d.mistakes) >= yamldoc.MostErrors {
			continue
		}
		hint := "the keys here are: " + strings.Join(allowed, ", ")
		home := homeOf(key, m.node, allowed)
		switch nearest, isNear := diag.Nearest(key, allowed); {
		case home != "":
			hint = fmt.Sprintf("%q belongs inside `%s`: indent it there\n%s", key, home, hint)
		case properties[otherKeys[key]] != nil:
			hint = fmt.Sprintf("did you mean %q?\n%s", otherKeys[key], hint)
		case isNear:
			hint = fmt.Sprintf("did you mean %q?\n%s", nearest, hint)
		case slices.Contains(planner.ActionKeys(action.Kinds), strings.Trim(m.subject, "`")) && keysOf("step")[key] != nil:
			hint = fmt.Sprintf("%q belongs to the step: put it beside %s\n%s", key, m.subject, hint)
		}
		d.mistakes = append(d.mistakes, diag.At(entry.Key.Pos(), "unknown key %q in %s", key, m.subject).WithHint("%s", hint))
		d.doubt(entry.Value)
		if entry.Value.Is(yamldoc.Mapping) {
			d.doubtful[key] = true // it may be an array or a module that lost its indentation
		}
	}
}

// keysOf returns the keys of one of the schema's definitions.
func keysOf(definition string) schemaPart {
	return schemaRoot().part("definitions").part(definition).part("properties")
}

// homeOf returns the allowed key whose own mapping takes this key: one that the mapping has, or else the only one.
func homeOf(key string, mapping *yamldoc.Node, allowed []string) string {
	var homes []string
	for _, outer := range allowed {
		if keysOf(outer)[key] == nil || outer == "module" {
			continue
		}
		homes = append(homes, outer)
		if mapping.Get(outer) != nil {
			return outer
		}
	}
	if len(homes) != 1 {
		return ""
	}
	return homes[0]
}

// doubt notes the names that a node may have been meant to declare.
func (d *document) doubt(node *yamldoc.Node) {
	for _, item := range node.Items {
		d.doubt(item)
	}
	for _, entry := range node.Entries {
		d.doubtful[entry.Key.Text] = true
		if entry.Key.Text == "name" {
			d.doubtful[entry.Value.Text] = true
		}
		d.doubt(entry.Value)
	}
}
