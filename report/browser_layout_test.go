package report

import (
	"fmt"

	"github.com/chromedp/chromedp"

	"github.com/gpujob/gpujob/result"
)

func testWidths(b browser) {
	long := func(end string) string {
		return "attention_backward[T=bfloat16,HEADS=32,SEQUENCE=4096,HEAD_DIM=128,CAUSAL=true,LAYOUT=row_major,STAGES=" + end + "]"
	}
	r, base := mixed(), concluded(append(sweep(1), timed(passing(long("3"), gpu(0)), 1e-3))...)
	r.Jobs = append([]result.Job{failing(long("2"), gpu(0)), timed(passing(long("3"), gpu(0)), 2e-3)}, r.Jobs...)
	b.open(pageOf(b.t, r, base))
	for _, width := range []int64{360, 600, 769, 900, 1100, 1280} {
		b.do(chromedp.EmulateViewport(width, 800))
		b.screenshot(fmt.Sprint("width", width))
		none := func(selector, fault string) {
			b.t.Helper()
			b.expect(fmt.Sprintf("%s.filter(e => (box => %s)(e.getBoundingClientRect())).map(e => '%d px: ' + e.textContent)",
				inView(selector), fault, width), "")
		}
		b.expect(`document.documentElement.scrollWidth <= innerWidth`, "true")
		none("summary em", "box.width < 200")
		none("summary", "box.height > 250")
		none(".timings .slower:not(.bar), .grid td:nth-child(2)", "box.right > e.closest('.scroll').getBoundingClientRect().right + 1")
		none(".grid tbody th", "e.scrollWidth > e.clientWidth")
	}
}

func testShortList(b browser) {
	jobs := []result.Job{broken("typo", gpu(0), result.ExitBadJob)}
	for n := range 30 {
		jobs = append(jobs, failingEdge("matmul", gpu(0)))
		jobs[n+1].Name = fmt.Sprintf("matmul[N=%d]", n)
	}
	b.open(pageOf(b.t, concluded(append(jobs, failing("scan", gpu(1)))...), nil))
	b.screenshot("failures")
	b.expect(textsInView("#glance span"), "matmul[N=0] on hip:0 and 29 more of its runs,scan on hip:1,typo on hip:0")
	b.expect(`document.getElementById("glance")?.getBoundingClientRect().bottom < innerHeight / 2`, "true")
	b.value(`document.querySelector("#glance .error a")?.click()`)
	b.expect(`document.getElementById("j0").open`, "true")
	b.set("text", "N=17")
	b.expect(textsInView("#glance a"), "matmul[N=0] on hip:0")
}

func testFilterSkipsThePagesWords(b browser) {
	r := mixed()
	r.Jobs[0].Tags, r.Jobs[0].Output, r.Jobs[1].Steps[0].Output = []string{"nightly"}, "warming up\n", "one\nthe seed was odd\n"
	b.open(pageOf(b.t, r, nil))
	for words, want := range map[string]string{
		"seed": "j1", "nightly": "j0", "warming": "j0", "jobs/huge": "j8", "GiB": "j8", "t=double n=2048": "j14", "mean count": "j6,j7",
		"bisection": "", "registers": "", "params": "", "compiler": "", "median": "", "repeat": "", "passed": "",
	} {
		b.set("text", words)
		b.expect(fmt.Sprintf("/* %s */ %s.map(e => e.id)", words, inView(".job")), want)
	}
}

func testClearing(b browser) {
	b.open(mixedPage(b.t))
	for _, clearAll := range []func(){
		func() { b.value(`document.getElementById("clear")?.click()`) },
		func() { b.do(chromedp.KeyEvent("\x1b")) },
	} {
		b.value(`document.querySelector(".chip input").click()`)
		b.set("device", "1")
		b.set("text", "mat")
		b.expect(textsInView("#matches"), "1 of 16 jobs")
		clearAll()
		b.expect(textsInView("#matches"), "16 of 16 jobs")
	}
}

func testFocusDoesNotScroll(b browser) {
	b.open(mixedPage(b.t))
	b.value(`scrollTo(0, 1000)`)
	b.do(chromedp.KeyEvent("/"))
	b.expect(`document.activeElement.id + " " + scrollY`, "text 1000")
	b.do(chromedp.KeyEvent("  \t"))
	b.expect(`scrollY`, "1000")

	b.value(`document.querySelector("nav [href='#grid']").click()`)
	b.expect(`document.getElementById("grid").getBoundingClientRect().top >= document.querySelector("nav").offsetHeight`, "true")
}
