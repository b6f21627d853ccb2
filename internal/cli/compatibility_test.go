package cli

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/report"
)

var record = flag.Bool("record", false, "add what is new to the records in testdata/compatibility")

// holdToRecord fails if a recorded line has gone, or a current one is not recorded yet. -record only ever adds.
func holdToRecord(t *testing.T, name string, current []string) {
	path := testenv.Path("testdata", "compatibility", name)
	text, err := os.ReadFile(path)
	if err != nil && !*record {
		t.Fatal(err)
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	for _, line := range recorded {
		if !slices.Contains(current, line) {
			t.Errorf("this was promised, and has gone: %s", line)
		}
	}
	for _, line := range current {
		if !slices.Contains(recorded, line) && !*record {
			t.Errorf("this is new; if it is meant to stay for good, run `go test ./internal/cli -record`: %s", line)
		}
	}
	if *record {
		all := slices.Compact(slices.Sorted(slices.Values(append(recorded, current...))))
		testenv.Write(t, filepath.Dir(path), name, strings.Join(all, "\n")+"\n")
	}
}

// flags lists each subcommand, and each of its flags with its type.
func flags() []string {
	var lines []string
	for _, command := range (&app{}).rootCommand().Commands() {
		lines = append(lines, command.Name())
		add := func(f *pflag.Flag) {
			lines = append(lines, fmt.Sprintf("%s --%s %s", command.Name(), f.Name, f.Value.Type()))
			if f.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s -%s %s", command.Name(), f.Shorthand, f.Value.Type()))
			}
		}
		command.LocalFlags().VisitAll(add)
		command.InheritedFlags().VisitAll(add)
	}
	return lines
}

func TestNoFlagGoesAway(t *testing.T) { holdToRecord(t, "flags.txt", flags()) }

func TestTheManualHasEveryFlag(t *testing.T) {
	var manual []byte
	pages, _ := filepath.Glob(testenv.Path("docs", "*.md"))
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		manual = append(manual, text...)
	}
	for _, line := range flags() {
		if words := strings.Fields(line); len(words) > 1 && !bytes.Contains(manual, []byte(words[1])) {
			t.Errorf("the manual lacks %s of %s", words[1], words[0])
		}
	}
}

func TestNoPublicGoNameGoesAway(t *testing.T) {
	list := exec.Command("go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}", "./pipeline", "./executor", "./result", "./report", "./hip", "./schemas")
	list.Dir = testenv.Path()
	listed, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for line := range strings.Lines(string(listed)) {
		path, export, _ := strings.Cut(strings.TrimSpace(line), " ")
		loaded, err := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(export) }).Import(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range loaded.Scope().Names() {
			lines = append(lines, describeExport(loaded.Name()+".", loaded.Scope().Lookup(name))...)
		}
	}
	holdToRecord(t, "api.txt", lines)
}

func describeExport(prefix string, object types.Object) []string {
	if !object.Exported() {
		return nil
	}
	name := prefix + object.Name()
	switch object := object.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("const %s %s = %s", name, typeText(object.Type()), object.Val())}
	case *types.TypeName:
		lines := []string{"type " + name + " struct"}
		if fields, isStruct := object.Type().Underlying().(*types.Struct); isStruct {
			for n := range fields.NumFields() {
				for _, line := range describeExport(name+".", fields.Field(n)) {
					lines = append(lines, strings.TrimSpace(line+" "+fields.Tag(n)))
				}
			}
		} else {
			lines[0] = "type " + name + " " + typeText(object.Type().Underlying())
		}
		for method := range types.NewMethodSet(types.NewPointer(object.Type())).Methods() {
			lines = append(lines, describeExport(name+".", method.Obj())...)
		}
		return lines
	}
	return []string{name + " " + typeText(object.Type())}
}

// typeText leaves out the names of parameters, which may change.
func typeText(of types.Type) string {
	signature, isFunction := of.(*types.Signature)
	if !isFunction {
		return types.TypeString(of, (*types.Package).Name)
	}
	list := func(tuple *types.Tuple) string {
		var texts []string
		for variable := range tuple.Variables() {
			texts = append(texts, typeText(variable.Type()))
		}
		return strings.Join(texts, ", ")
	}
	return fmt.Sprintf("func(%s%s) (%s)", list(signature.Params()), map[bool]string{true: "..."}[signature.Variadic()], list(signature.Results()))
}

func TestAStoredReportOpensWhole(t *testing.T) {
	path := testenv.Path("testdata", "compatibility", "report-1.json")
	read, err := report.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	var written bytes.Buffer
	stored, err := os.ReadFile(path)
	if err != nil || report.JSON(&written, read) != nil {
		t.Fatal(err)
	}
	kept := leaves("", written.Bytes())
	for _, leaf := range leaves("", stored) {
		if !slices.Contains(kept, leaf) {
			t.Errorf("%s was lost", leaf)
		}
	}
}

// leaves lists each plain value in a JSON text, with its path.
func leaves(path string, value json.RawMessage) []string {
	var members map[string]json.RawMessage
	var items []json.RawMessage
	if json.Unmarshal(value, &members) != nil && json.Unmarshal(value, &items) != nil {
		return []string{path + " = " + string(value)}
	}
	var all []string
	for key, member := range members {
		all = append(all, leaves(path+"."+key, member)...)
	}
	for n, item := range items {
		all = append(all, leaves(fmt.Sprintf("%s[%d]", path, n), item)...)
	}
	return all
}
