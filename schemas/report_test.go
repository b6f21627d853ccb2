package schemas

import (
	"cmp"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gpujob/gpujob/result"
)

// node is the part of JSON Schema that the report's schema uses.
type node struct {
	Description string
	Ref         string `json:"$ref"`
	Type        json.RawMessage
	Enum        []json.RawMessage
	Required    []string
	Items       *node
	Properties  map[string]*node
	Definitions map[string]*node
}

func TestReportSchemaHasTheResultsFields(t *testing.T) {
	var root node
	if err := json.Unmarshal(Report(), &root); err != nil {
		t.Fatal(err)
	}
	hold(t, "report", reflect.TypeFor[result.Report](), &root, root.Definitions)
}

func hold(t *testing.T, path string, goType reflect.Type, schema *node, definitions map[string]*node) {
	if name, ok := strings.CutPrefix(schema.Ref, "#/definitions/"); ok {
		schema = definitions[name]
	}
	if goType.Kind() == reflect.Pointer {
		goType = goType.Elem()
	}
	if goType == reflect.TypeFor[time.Time]() {
		goType = reflect.TypeFor[string]()
	}
	want := cmp.Or(map[reflect.Kind]string{
		reflect.String: "string", reflect.Bool: "boolean", reflect.Float64: "number",
		reflect.Slice: "array", reflect.Array: "array", reflect.Map: "object", reflect.Struct: "object",
	}[goType.Kind()], "integer")
	switch {
	case schema.Enum != nil:
		if err := json.Unmarshal(schema.Enum[0], reflect.New(goType).Interface()); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	case !strings.Contains(string(schema.Type), want):
		t.Errorf("%s has the type %s, want %s", path, schema.Type, want)
	case want == "array":
		hold(t, path+"[]", goType.Elem(), schema.Items, definitions)
	case goType.Kind() == reflect.Struct:
		unknown := maps.Clone(schema.Properties)
		for field := range goType.Fields() {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			delete(unknown, name)
			property := schema.Properties[name]
			if property == nil || property.Description == "" {
				t.Errorf("%s.%s is not described", path, name)
				continue
			}
			if isRequired := slices.Contains(schema.Required, name); isRequired != (options == "") {
				t.Errorf("%s.%s: required is %v, and its JSON tag has the options %q", path, name, isRequired, options)
			}
			hold(t, path+"."+name, field.Type, property, definitions)
		}
		for name := range unknown {
			t.Errorf("%s.%s is in the schema alone", path, name)
		}
	}
}
