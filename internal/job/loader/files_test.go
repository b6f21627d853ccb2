package loader

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

const sample = `version: 1
name: déjà vu
params: {LEN: 64}
buffers:
  A: {type: f32, count: LEN, init: i}
  B: {type: f32, count: LEN, init: 0}
modules:
  m:
    code: |
      __device__ float offset, table[16];
      __global__ void add(const float* a, float* b) { b[threadIdx.x] = a[threadIdx.x] + offset; }
    globals:
      offset: {type: f32}
      table: {type: f32, count: 16}
steps:
  - name: copy A to B
    launch: {kernel: add, grid: 1, block: LEN, args: [A, B], via: extra}
    verify:
      B: A[i]
  - write:
      offset: 42
      table: i * 1000
  - launch: {kernel: add, grid: 1, block: LEN, args: [A, B], via: extra}
    verify:
      B: A[i] + offset + table[i % 16]
`

func TestFilesAsPeopleSaveThem(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			if err != nil {
				t.Fatal(err)
			}
			return encoded
		}
	}
	wrong := strings.Replace(sample, "B: A[i]\n", "B: !A[i]\n      C: 0\n", 1)
	for name, save := range map[string]func(string) string{
		"BOM":           func(text string) string { return "\ufeff" + text },
		"CRLF":          func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
		"CR":            func(text string) string { return strings.ReplaceAll(text, "\n", "\r") },
		"UTF-16LE":      utf16(unicode.LittleEndian),
		"UTF-16BE":      utf16(unicode.BigEndian),
		"no last break": strings.TrimSpace,
	} {
		expect(t, name, planOn(t, "cpu", save(sample)), planOn(t, "cpu", sample))
		expect(t, name+"'s mistakes", loadText(save(wrong)).Jobs[0].Err, loadText(wrong).Jobs[0].Err)
	}
}

func TestFilesThatYAMLForbids(t *testing.T) {
	for text, want := range map[string]string{
		"steps: []\n# caf\xe9\n": "job.yaml:2:6: the file is not UTF-8",
		"s\x00t\x00":             "UTF-16 without a byte order mark",
		"steps: \x1b[0m\n":       "job.yaml:1:8: YAML does not allow the control character U+001B\n  1 | steps: \ufffd[0m",
		"steps:\n-\ta: b\n":      "tab",
	} {
		expectError(t, loadText(text).Jobs[0].Err, want)
	}
}

func TestTypographyInProseIsKept(t *testing.T) {
	made := planOn(t, "cpu", "# “note”\u00a0:\nname: “Fast” 1\u00a0GB\ndescription: |\n  \u00a0“quoted”\n"+checked)
	expect(t, "name", made.Name, "“Fast” 1\u00a0GB")
}

func TestPaths(t *testing.T) {
	inFolder(t, "mes tâches/noyau é.hip")
	writeFile(t, "mes tâches/ça va.YML", "modules: {m: {source: noyau é.hip}}"+checked)
	job := Load("mes tâches/ça va.YML", Options{}).Jobs[0]
	made, err := job.Plan(assumed(t, "cpu"))
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "name", job.Name, "ça va")
	expect(t, "source", texts(made.Modules[0].Files), []string{"mes tâches/noyau é.hip"})
	expect(t, "a quoted line", job.Quote(diag.At(made.Modules[0].Pos, "x"))[0].Source, "modules: {m: {source: noyau é.hip}}")
	expectError(t, Load("absent.yaml", Options{}).Jobs[0].Err, "absent.yaml: cannot read the file: no such file")
	expectError(t, Load("mes tâches", Options{}).Jobs[0].Err, "it is a folder")
}

// chain writes count lines, each from its number and the next.
func chain(format string, count int) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, format+"\n", n, n+1)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string {
		return "x-deep: " + strings.Repeat("[", depth) + strings.Repeat("]", depth) + checked
	}
	for name, c := range map[string]struct{ text, want string }{
		"bytes":            {checked + strings.Repeat("#", 16<<20), "limit of 16 MiB"},
		"nodes":            {"x-a: [" + strings.Repeat("1,", 1_100_000) + "]" + checked, "limit of 1,000,000 YAML nodes"},
		"nodes by alias":   {"x-0: &a0 1\n" + chain("x-%[2]d: &a%[2]d [*a%[1]d, *a%[1]d]", 90) + checked, "limit of 1,000,000 YAML nodes"},
		"nodes by merge":   {"x-0: &a0 {}\n" + chain("x-%[2]d: &a%[2]d {<<: [*a%[1]d, *a%[1]d]}", 40) + checked, "limit of 1,000,000 YAML nodes"},
		"text by alias":    {"x-a: &a " + strings.Repeat("a", 1<<16) + "\nx-b: [" + strings.Repeat("*a,", 2000) + "]" + checked, "limit of 64 MiB"},
		"documents":        {strings.Repeat("---\n", 1_100_000), "limit of 1,000,000 YAML nodes"},
		"nesting":          {nested(100), "limit of 100 levels"},
		"nesting by far":   {nested(20_000), "limit of 100 levels"},
		"nesting by alias": {"x-0: &a0 1\n" + chain("x-%[2]d: &a%[2]d [*a%[1]d]", 200) + checked, "limit of 100 levels"},
		"text by params":   {"params:\n" + chain("  P%d: $P%[2]d-$P%[2]d.", 60) + "  P60: x" + checked, "limit of 16 MiB"},
		"chain of params":  {"params:\n" + chain("  P%d: P%d + 1", 1500) + "  P1500: 1" + checked, "limit of 1000"},
		"doubling types":   {"types:\n" + chain("  t%d: {a: t%[2]d, b: t%[2]d}", 70) + "  t70: {a: f64}" + checked, "limit of 1 MiB"},
		"terms": {
			"buffers: {y: {type: i32, init: [0]}}\nsteps:\n- verify: {y: f0}\n  let:\n" + chain("    f%d: f%[2]d + f%[2]d", 60) + "    f60: 1",
			"10,000 terms",
		},
		"work of a constant": {"buffers: {y: {type: i32, init: 0, count: sum(k for k in range(1 << 50))}}\nsteps:\n- verify: {y: 0}", "limit of 2^28"},
		"combinations":       {"matrix:\n" + chain("  P%d: [0, %d]", 70) + checked, "limit of 10,000 combinations"},
	} {
		t.Run(name, func(t *testing.T) { expectError(t, loadText(c.text).Jobs[0].Err, c.want) })
	}
	expect(t, "nesting at the limit", loadText(nested(99)).Jobs[0].Err, nil)
	commas := "description: |\n  " + strings.Repeat("[1,", 1_100_000) + checked
	expect(t, "a long list within the limit", yamldoc.Parse("list.yaml", []byte(strings.Repeat("- 1\n", 510_000))).Err, nil)
	expect(t, "commas in a block", loadText(commas).Jobs[0].Err, nil)
}

func TestManyMistakesAreCutShort(t *testing.T) {
	text := "buffers:\n" + chain("  b%d: {type: f32, count: 1, init: [x%d], cuont: 1}", 2000) + "steps: [{verify: {b0: 0}}]"
	if count := len(diag.All(loadText(text).Jobs[0].Err)); count < 100 || count > 200 {
		t.Errorf("got %d mistakes", count)
	}
}

// FuzzLoad holds any text to a plan or to mistakes that are the job's, and placed.
func FuzzLoad(f *testing.F) {
	f.Add(sample)
	paths, err := filepath.Glob(filepath.Join(errorsFolder, "*.yaml"))
	if err != nil {
		f.Fatal(err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		file := loadText(text)
		if len(file.Jobs) == 0 {
			t.Fatal("neither a job nor a mistake")
		}
		for _, mistake := range mistakesOf(t, file) {
			if mistake.Class != diag.Job || mistake.Pos.File != "job.yaml" || mistake.Message == planner.PassedOver {
				t.Errorf("%+v", *mistake)
			}
		}
	})
}

func BenchmarkLoadAndPlan(b *testing.B) {
	path := filepath.Join(b.TempDir(), "job.yaml")
	if err := os.WriteFile(path, []byte(sample), 0o644); err != nil {
		b.Fatal(err)
	}
	cpu := assumed(b, "cpu")
	b.ReportAllocs()
	for b.Loop() {
		if _, err := Load(path, Options{}).Jobs[0].Plan(cpu); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkCompileSchema(b *testing.B) {
	b.ReportAllocs()
	for b.Loop() {
		compileSchema()
	}
}
