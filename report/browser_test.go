package report

import (
	"context"
	"flag"
	"fmt"
	"html"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/result"
)

var screenshots = flag.String("screenshots", "", "save pictures of the HTML report in this `folder`")

func pageOf(t testing.TB, r, baseline *result.Report) string {
	t.Helper()
	var text strings.Builder
	if err := HTML(&text, r, baseline); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// browser is a tab of Chromium.
type browser struct {
	t   testing.TB
	ctx context.Context
}

func startBrowser(t testing.TB, more ...chromedp.ExecAllocatorOption) context.Context {
	path, err := exec.LookPath("chromium")
	testenv.Need(t, err)
	options := append(more, chromedp.ExecPath(path), chromedp.UserDataDir(t.TempDir()), chromedp.WindowSize(1280, 900),
		chromedp.StartTimeout(2*time.Minute), chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	for _, name := range []string{
		"headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync",
	} {
		options = append(options, chromedp.Flag(name, true))
	}
	ctx, stop := context.WithTimeout(context.Background(), 5*time.Minute)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, _ = chromedp.NewContext(ctx)
	t.Cleanup(func() {
		_ = chromedp.Cancel(ctx) // waits until it has left its folder
		stopBrowser()
		stop()
	})
	return ctx
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func (b browser) open(page string) {
	b.t.Helper()
	b.do(chromedp.Navigate("file://" + testenv.Write(b.t, b.t.TempDir(), "report.html", page)))
}

func (b browser) value(script string) string {
	b.t.Helper()
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+script+")"))
	if err != nil {
		b.t.Fatalf("%s: %v", script, err)
	}
	return text
}

func (b browser) expect(script, want string) {
	b.t.Helper()
	if got := b.value(script); got != want {
		b.t.Errorf("%s is %q, want %q", script, got, want)
	}
}

// inView is a script that lists the elements that the page shows.
func inView(selector string) string {
	return fmt.Sprintf("[...document.querySelectorAll(%q)].filter(e => e.checkVisibility())", selector)
}

func textsInView(selector string) string { return inView(selector) + ".map(e => e.textContent)" }

// set fills in a field of the filter, and lays the page out.
func (b browser) set(id, value string) {
	b.t.Helper()
	b.value(fmt.Sprintf(`(e => (e.value = %q, e.dispatchEvent(new Event("input", {bubbles: true})), document.body.offsetHeight))
		(document.getElementById(%q))`, value, id))
}

func (b browser) screenshot(name string) {
	if *screenshots == "" {
		return
	}
	picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
	if err != nil {
		b.t.Fatal(err)
	}
	testenv.Write(b.t, *screenshots, name+".png", string(picture))
}

func TestPageInChromium(t *testing.T) {
	ctx := startBrowser(t)
	browser{t, ctx}.do() // the browser lives as long as the context that first uses it
	for name, test := range map[string]func(browser){
		"content": testContent, "filters": testFilters, "hostile text": testHostileText, "under Jenkins": testUnderJenkins,
		"agrees with compare": testAgreesWithCompare, "nothing in common": testNothingInCommon, "slower rows": testSlowerRowsComeFirst,
		"widths": testWidths, "short list": testShortList, "own words": testFilterSkipsThePagesWords, "clearing": testClearing, "focus": testFocusDoesNotScroll,
		"10,000 jobs": testManyJobs,
	} {
		t.Run(name, func(t *testing.T) {
			b := browser{t, ctx}
			b.do(chromedp.EmulateViewport(1280, 900))
			test(b)
		})
	}
}

func mixedPage(t testing.TB) string {
	r := mixed()
	r.Jobs[0], r.Jobs[1] = timed(r.Jobs[0], 1e-3), timed(r.Jobs[1], 2e-3)
	return pageOf(t, r, concluded(append(sweep(1), passing("matmul", gpu(1)), timed(passing("copy", gpu(0)), 3e-3))...))
}

func testContent(b browser) {
	b.open(mixedPage(b.t))
	b.screenshot("light")
	b.expect(textsInView("#failures summary strong"), "matmul,scan,typo,typo")
	b.expect(textsInView("#failures summary mark"), "passed in the baseline,flaky")
	b.expect(textsInView(".grid tbody th")+".slice(0, 3)", "matmul,scan,typo")
	b.expect(textsInView(".grid a")+".slice(0, 3)", "✓,✗,✗ 1/2")
	b.expect(inView(".map")+".map(e => e.clientWidth + 'x' + e.clientHeight)", "256x256,512x40")
	b.expect(`(({x, width}) => [x, width])(document.querySelector("#j5 .map path").getBBox())`, "48,16")
	b.expect(textsInView(".errors td:last-child"), "63,0,0,200,50,6")
	b.expect(textsInView(".command")+"[0]", "gpujob run jobs/matmul.yaml --device hip:1")
	b.expect(inView(".plot polyline")+".length", "4")
	b.expect(textsInView(".bench .change.slower"), "+20.0% slower,+20.0% slower,+20.0% slower")
	b.expect(textsInView(".bench .change.faster"), "-50.0% faster,-50.0% faster")
	b.expect(textsInView("nav mark"), "3 slower")
	b.expect(`document.querySelectorAll("[src], link, [href]:not([href^='#'])").length`, "0")
	b.expect(`getComputedStyle(document.body).backgroundColor`, "rgb(245, 246, 248)")
}

func testFilters(b browser) {
	b.open(mixedPage(b.t))
	jobs := textsInView("summary strong")
	b.do(chromedp.KeyEvent("/"))
	b.expect(`document.activeElement.id`, "text")
	b.set("text", "")
	b.do(chromedp.KeyEvent("RAGGED tile")) // in a kernel's output
	b.expect(jobs, "matmul")
	b.expect(textsInView(".grid a:not(.dim)"), "✗")
	b.expect(inView("#benchmarks")+".length", "0")
	b.set("text", "no such thing")
	b.expect(textsInView("#matches"), "0 of 16 jobs")
	b.set("text", "")

	b.do(chromedp.KeyEvent("\t ")) // the first status
	b.expect(jobs, "matmul,scan")
	b.do(chromedp.KeyEvent("\t "))
	b.expect(jobs, "matmul,scan,typo,typo")
	b.set("device", "1")
	b.expect(jobs, "matmul,typo")

	b.value(`document.querySelector(".grid a.passed").click()`) // a job that the filter hides
	b.expect(inView("#others .job[open]")+".map(e => e.id)", "j2")
	b.expect(`document.activeElement.parentElement.id`, "j2")
	b.do(chromedp.KeyEvent("\r"))
	b.expect(`document.getElementById("j2").open`, "false")
}

func testHostileText(b browser) {
	b.open(pageOf(b.t, hostileReport(), hostileReport()))
	b.expect(`document.title`, "FAILED: gpujob report")
	b.expect(`document.querySelectorAll("img, [onerror]").length + " " + document.scripts.length`, "0 1")
	for _, selector := range []string{"summary strong", ".grid tbody th", ".output", ".command", ".bench h3", "#devices td"} {
		if text := b.value(textsInView(selector) + "[0]"); !strings.HasPrefix(text, hostileStart) {
			b.t.Errorf("%s has the text %q", selector, text)
		}
	}
	b.set("text", "</script>")
	b.expect(textsInView("#matches"), "3 of 3 jobs")
}

// Jenkins serves an archived file with a policy that blocks its script and its style.
func testUnderJenkins(b browser) {
	policy := html.EscapeString("default-src 'none'; img-src 'self'; style-src 'self'")
	b.open(strings.Replace(mixedPage(b.t), "<head>", `<head><meta http-equiv="Content-Security-Policy" content="`+policy+`">`, 1))
	b.screenshot("jenkins")
	b.expect(`document.documentElement.className`, "")
	b.expect(inView("summary")+".length", "16")
	b.expect(inView("input, button")+".length", "0")
	b.expect(inView(".map path")+".map(e => getComputedStyle(e).fill)[0]", "rgb(224, 53, 59)")
	b.expect(inView(".plot polyline")+".length", "4")
}

func testManyJobs(b browser) {
	page := pageOf(b.t, large(10_000, 50), nil)
	if len(page) > 16<<20 {
		b.t.Errorf("the page has %d bytes", len(page))
	}
	b.open(page)
	b.expect(textsInView("#matches"), "10,000 of 10,000 jobs")
	b.expect(inView("summary")+".length", "150")
	b.value(`document.querySelector("#failures .more").click()`)
	b.expect(inView("#failures summary")+".length", "150")
	b.set("text", "job01243")
	b.screenshot("many")
	b.expect(textsInView("summary span")+".slice(0, 2)", "on hip:6,on hip:0")
	b.expect(inView(".grid a")+".length", "8")
	b.expect(inView(".bench a")+".length", "7")
}

func TestDarkPageInChromium(t *testing.T) {
	b := browser{t, startBrowser(t, chromedp.Flag("blink-settings", "preferredColorScheme=0"))}
	b.open(mixedPage(t))
	b.screenshot("dark")
	b.expect(`getComputedStyle(document.body).backgroundColor`, "rgb(17, 20, 24)")
}

func BenchmarkPageInChromium(b *testing.B) {
	ctx := startBrowser(b)
	browser{b, ctx}.do()
	for _, jobs := range []int{1000, 10_000} {
		page := pageOf(b, large(jobs, 50), nil)
		b.Run(fmt.Sprint("load/", jobs), func(b *testing.B) {
			for b.Loop() {
				browser{b, ctx}.open(page)
			}
			b.ReportMetric(float64(len(page))/1e6, "MB")
		})
		b.Run(fmt.Sprint("filter/", jobs), func(b *testing.B) {
			tab := browser{b, ctx}
			tab.open(page)
			for n := 0; b.Loop(); n++ {
				tab.set("text", fmt.Sprint("job00", n%10))
			}
		})
	}
}
