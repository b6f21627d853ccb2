package report

import (
	"flag"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/result"
)

var update = flag.Bool("update", false, "write the golden files")

func TestGolden(t *testing.T) {
	for format, name := range map[string]string{"text": "mixed.txt", "junit": "mixed.xml", "annotations": "annotations.txt", "summary": "summary.txt"} {
		got := write(t, format, mixed())
		if *update {
			testenv.Write(t, "testdata", name, got)
		}
		want, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s differs (-want +got; -update rewrites it):\n%s", name, diff)
		}
	}
}

func TestColourAddsNothingElse(t *testing.T) {
	var plain, coloured strings.Builder
	if NewText(&plain, false).Jobs(mixed().Jobs) != nil || NewText(&coloured, true).Jobs(mixed().Jobs) != nil {
		t.Fatal("cannot write")
	}
	stripped := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(coloured.String(), "")
	if stripped == coloured.String() || stripped != plain.String() {
		t.Errorf("in colour:\n%s", coloured.String())
	}
}

func TestEveryFormatHasWhatABisectionNeeds(t *testing.T) {
	job := failing("scan", gpu(0))
	job.Seed = 987654321
	for _, format := range []string{"json", "junit", "annotations", "summary", "html"} {
		text := write(t, format, concluded(job))
		for _, want := range []string{"node17", "MI210", "HIP 6.3.3", "hipRTC 6.3", "987654321", job.Modules[0].Hash, job.Command} {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q", format, want)
			}
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	isControl := func(r rune) bool {
		return r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}
	text := map[string]string{}
	for _, format := range []string{"text", "junit", "annotations", "summary", "html"} {
		text[format] = write(t, format, hostileReport())
		if !utf8.ValidString(text[format]) || strings.ContainsFunc(text[format], isControl) {
			t.Errorf("%s has a control character, or is not UTF-8", format)
		}
	}
	for _, format := range []string{"junit", "summary", "html"} {
		if strings.Contains(text[format], "<img") || !strings.Contains(text[format], "&lt;img") {
			t.Errorf("%s does not keep markup as text", format)
		}
	}
	if command := regexp.MustCompile(`(?m)^\s*::.*|##\[.*`).FindString(text["text"]); command != "" {
		t.Errorf("the text has a workflow command: %s", command)
	}
	if strings.Contains(strings.TrimSpace(text["summary"]), "\n\n") {
		t.Error("a blank line ends the summary's HTML block, and Markdown takes over")
	}
	test := parseJUnit(t, hostileReport()).Suites[0].Cases[0]
	if !strings.HasPrefix(test.Name, hostileStart) || strings.Contains(test.Output, "[[ATTACHMENT|") {
		t.Errorf("the test has another name, or attaches a file: %+v", test)
	}
	if name := merged(t, hostileReport()).Jobs[0].Name; name != strings.ToValidUTF8(hostile, "\ufffd") {
		t.Errorf("the name in JSON is %q", name)
	}

	annotation := regexp.MustCompile(`^::error (?:file=[^:,]*,line=\d+,(?:col=\d+,)?)?title=([^:,]*)::.*\n$`)
	unescape := strings.NewReplacer("%3A", ":", "%2C", ",", "%0A", "\n", "%25", "%")
	for line := range strings.Lines(text["annotations"]) {
		if match := annotation.FindStringSubmatch(line); match == nil || !strings.HasPrefix(unescape.Replace(match[1]), hostileStart+"\n\n") {
			t.Errorf("not one annotation with its title whole: %s", line)
		}
	}
}

// Whatever numbers a report that is read holds, every format is written and no picture has a coordinate that is not one.
func TestOddNumbers(t *testing.T) {
	integers := []int64{0, -1, 1, 3, 1 << 32, math.MaxInt64, math.MinInt64}
	floats := []float64{0, -1, 5e-324, 1e-12, 1e9, 1e300, math.MaxFloat64, -math.MaxFloat64}
	notANumber := regexp.MustCompile(`\s(x|y|cx|cy|width|height|points|d)="[^"]*(NaN|Inf|-\d)`)
	for n := range len(integers) * len(floats) {
		whole, other, fraction := integers[n%len(integers)], integers[n/len(floats)], floats[n%len(floats)]
		jobs := append(sweep(1), failingEdge("a", gpu(0)), failingEdge("b", gpu(0)), failingEdge("c", gpu(0)), passing("c", gpu(1)))
		bench := func(job int) *result.Bench { return &jobs[job].Steps[0].Benches[0] }
		check := func(job int) *result.Check { return &jobs[job].Steps[0].Checks[0] }
		*bench(0) = result.Bench{Name: "compute", MedianSeconds: fraction, Spread: fraction, Bandwidth: fraction, PeakShare: fraction, Flops: fraction}
		bench(1).MedianSeconds, bench(1).Samples = fraction, slices.Repeat([]float64{fraction}, 21)
		jobs[2].Matrix, jobs[3].Params, jobs[3].Seconds, jobs[3].Repeat = nil, nil, fraction, int(whole)
		check(6).Map.Rows, check(6).Map.Columns, check(6).Shape = int(whole), int(other), nil
		check(7).Map.RowsPerCell, check(7).Map.Mismatches[0], check(7).Shape = other, whole, []int64{whole, other, whole}
		check(8).Map.Mismatches, check(8).Mismatches, check(8).MaxAbsError = nil, whole, fraction
		check(8).Errors = []result.ErrorDecade{{Exponent: int(whole), Count: other}, {Exponent: int(other), Count: whole}}
		jobs[8].Problems = []result.Problem{{File: "f", Line: int(whole), Column: int(other), Source: strings.Repeat("x", 300)}}
		r := concluded(jobs...)
		for format := range formats {
			write(t, format, r)
		}
		parseJUnit(t, r)
		for _, pair := range [][2]*result.Report{{r, concluded(sweep(1)...)}, {concluded(sweep(1)...), r}} {
			if found := notANumber.FindString(pageOf(t, pair[0], pair[1])); found != "" {
				t.Fatalf("with %d, %d and %g the page has %s", whole, other, fraction, found)
			}
		}
	}
}

func TestSizesStayWithinWhatReadersTake(t *testing.T) {
	r := large(600, 1)
	output := strings.Repeat("a line of what a kernel printed\n", 4000) + "its last words"
	for n := range r.Jobs {
		r.Jobs[n].Steps[0].Output = output
		r.Jobs[n].Steps[0].Problems = []result.Problem{{ExitStatus: 1, Message: output[len(output)-8000:]}}
	}
	for format, most := range map[string]int{"summary": 1 << 19, "junit": 30e6, "html": 16 << 20} {
		if text := write(t, format, r); len(text) > most || format != "summary" && !strings.Contains(text, "its last words") {
			t.Errorf("%s has %d bytes, or lacks the end of the output", format, len(text))
		}
	}
	if summary := write(t, "summary", r); !strings.Contains(summary, "more did not pass") {
		t.Error("the summary does not say that it leaves failures out")
	}
	for line := range strings.Lines(write(t, "annotations", r)) {
		if _, message, _ := strings.Cut(line[2:], "::"); len(message) > 4096 || !strings.Contains(message, "repeat with") {
			t.Fatalf("an annotation has %d bytes, or no command", len(message))
		}
	}
}

// BenchmarkReport shows that time and memory for each job are the same at 1,000 jobs and at 10,000.
func BenchmarkReport(b *testing.B) {
	for _, name := range []string{"merge", "text", "json", "junit", "annotations", "summary", "html"} {
		for _, jobs := range []int{1000, 10_000} {
			b.Run(fmt.Sprintf("%s/%d", name, jobs), func(b *testing.B) {
				r := large(jobs, 50)
				b.ReportAllocs()
				for b.Loop() {
					if name == "merge" {
						Conclude(Merge([]*result.Report{r}))
					} else if err := formats[name](io.Discard, r); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*jobs), "µs/job")
			})
		}
	}
}
