package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/result"
)

func inFile(file string, job result.Job) result.Job {
	job.File = file
	return job
}

// ticking has 200 samples of 6 or 7 µs, and so a median of 6 µs while fewer than half are long.
func ticking(name string, long int) result.Job {
	job := timed(passing(name, gpu(0)), 6e-6)
	job.Steps[0].Benches[0].Samples = append(slices.Repeat([]float64{6e-6}, 200-long), slices.Repeat([]float64{7e-6}, long)...)
	return job
}

func testAgreesWithCompare(b browser) {
	at := func(name string, seconds float64) result.Job { return timed(passing(name, gpu(0)), seconds) }
	few := at("few", 1e-3)
	few.Steps[0].Benches[0].Samples = []float64{1e-3}
	base := concluded(ticking("ticks", 10), inFile("a/scan.yaml", at("scan", 1e-3)), at("dropped", 1e-3), at("repeated", 1e-3),
		at("few", 1e-3), passing("broke", gpu(0)))
	next := concluded(ticking("ticks", 90), inFile("./a/scan.yaml", at("scan", 1e-3)), inFile("b/scan.yaml", at("scan", 5e-3)),
		at("repeated", 1e-3), at("repeated", 2e-3), at("repeated", 3e-3), few, inFile("./jobs/broke.yaml", failing("broke", gpu(0))))
	b.open(pageOf(b.t, next, base))
	b.screenshot("baseline")
	b.expect(textsInView("#benchmarks :is(td:first-child, .change)"), "repeated: compute, hip:0,+100.0% slower,ticks: compute, hip:0,+6.6% slower,"+
		"scan: compute, hip:0 in ./a/scan.yaml,+0.0% same,scan: compute, hip:0 in b/scan.yaml,new,few: compute, hip:0,too few samples")
	b.expect(textsInView("#failures summary mark"), "passed in the baseline")
	b.expect(textsInView("h1 mark"), "2 slower,1 gone,1 with too few samples")

	var compared strings.Builder
	if err := bench.Compare(base, next, bench.DefaultThreshold).Write(&compared); err != nil {
		b.t.Fatal(err)
	}
	shown := b.value(`document.getElementById("baseline").innerText`)
	shown = strings.Join(strings.Fields(shown), " ")
	for line := range strings.Lines(compared.String()) {
		want := strings.Fields(strings.TrimPrefix(line, "warning: "))
		if w := want; strings.HasSuffix(line, "REGRESSION\n") { // name, step, two times with their units, change
			want = []string{w[0], w[1], w[6], "slower", w[2], w[3], "→", w[4], w[5]}
		} else if strings.HasPrefix(line, "benchmark ") || strings.HasSuffix(line, "same\n") {
			continue
		}
		if !strings.Contains(shown, strings.Join(want, " ")) {
			b.t.Errorf("compare says %q, and the page: %s", line, shown)
		}
	}
}

func testNothingInCommon(b browser) {
	b.open(pageOf(b.t, concluded(ticking("this", 0)), concluded(ticking("that", 0))))
	b.screenshot("nothing")
	b.expect(textsInView("h1 mark"), "1 gone,nothing compared")
	b.expect(textsInView("#baseline p.callout.known_failure")+".at(-1)", "Nothing was compared: this run and the baseline have no benchmark in common.")
	b.expect(textsInView("#baseline li")+"[0]", "that: compute has gone: the new report does not time it")
}

func testSlowerRowsComeFirst(b browser) {
	matrix := func(slowdowns map[int]float64) *result.Report {
		jobs := make([]result.Job, 60)
		for n := range jobs {
			jobs[n] = timed(passing("k", gpu(0)), float64(n+1)*1e-4*(1+slowdowns[n]))
			jobs[n].Name, jobs[n].Matrix, jobs[n].Params["N"] = fmt.Sprintf("k[N=%d]", n), []string{"N"}, result.Value{Text: fmt.Sprint(n)}
		}
		return concluded(jobs...)
	}
	b.open(pageOf(b.t, matrix(map[int]float64{30: -0.5, 40: 0.1, 50: 0.3}), matrix(nil)))
	b.screenshot("slower")
	b.expect(textsInView("#baseline td a"), "k[N=50]: compute,k[N=40]: compute,k[N=30]: compute")
	b.expect(textsInView(".bench a")+".slice(0, 4)", "N=0,N=50,N=40,N=1")
}
