package loader

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

var deviceWords = []string{"hip", "cuda", "cpu", "gpu"}

// matches holds a device pattern against the target. The pattern is empty if it is wrong.
func (p *planner) matches(n *node) (pattern string, matches bool) {
	text, ok := p.text(n)
	if !ok {
		return "", false
	}
	pattern = strings.ToLower(text)
	stem := pattern[:strings.IndexAny(pattern+"*", "*?[")]
	plausible := slices.Contains(deviceWords, pattern)
	for _, family := range []string{"gfx", "sm_"} {
		plausible = plausible || strings.HasPrefix(stem, family) && !strings.ContainsAny(pattern, ":, |") || stem != pattern && strings.HasPrefix(family, stem)
	}
	for _, host := range []string{"x86_64", "aarch64"} {
		matched, _ := path.Match(pattern, host)
		plausible = plausible || matched
	}
	if _, err := path.Match(pattern, ""); err != nil || !plausible {
		hint := "a pattern is hip, cuda, cpu, gpu, or a glob on the architecture such as gfx9* or sm_90; * matches any device"
		if nearest, ok := diag.Nearest(pattern, deviceWords); ok {
			hint = fmt.Sprintf("did you mean %q?\n%s", nearest, hint)
		}
		p.fail(n.Pos(), "%q is not a device pattern", text).hint("%s", hint)
		return "", false
	}
	p.patterns = append(p.patterns, pattern)
	return pattern, p.device().Matches(pattern)
}

// forDevice returns the first value of a mapping whose pattern matches, or nil. Any other node is for every device.
func (p *planner) forDevice(n *node) (chosen *node) {
	if !n.Is(yamldoc.Mapping) {
		return n
	}
	for _, entry := range n.Entries {
		if _, matches := p.matches(entry.Key); matches && chosen == nil {
			chosen = entry.Value
		}
	}
	return chosen
}

// skipReason says why the job is not for this device, or is empty.
func (p *planner) skipReason() string {
	requires := p.root.Get("requires")
	unmet := p.unmetDevice(requires.Get("device"))
	uses, mistakes := p.deviceUses, len(p.mistakes)
	dropped, ok := p.constant(p.matrix.exclude, "`exclude`")
	if len(p.mistakes) > mistakes && p.comparesText() {
		p.mistakes[mistakes].Hint = "formulas have only numbers: test sizeof(T), or give the text a number of its own, as in {T: half, HALF: 1}"
	}
	isDropped := ok && dropped.IsTrue()
	if p.excluded = isDropped && p.deviceUses == uses; unmet != "" && !p.excluded {
		p.mistakes = p.mistakes[:mistakes] // the formula need make no sense on this device
		return unmet
	}
	if isDropped {
		return "the matrix excludes it: " + p.matrix.exclude.Text
	}
	if least, ok := p.memory(requires.Get("memory")); ok && least > p.device().Memory && !p.standIn {
		return fmt.Sprintf("requires %s of memory, and the device has %s", humanize.IBytes(uint64(least)), humanize.IBytes(uint64(p.target.Memory)))
	}
	return ""
}

// comparesText reports whether `exclude` uses a param that is not a number.
func (p *planner) comparesText() bool {
	e := p.parse(p.matrix.exclude)
	return e != nil && contains(e, func(part *formula.Expr) bool {
		used := p.params[part.Text]
		return used != nil && used.value != nil && !used.value.isNumber
	})
}

func (p *planner) unmetDevice(patterns *node) string {
	var wanted []string
	met := false
	for _, item := range patterns.Elements() {
		pattern, matches := p.matches(item)
		wanted, met = append(wanted, pattern), met || matches || pattern == ""
	}
	if len(wanted) == 0 || met {
		return ""
	}
	return fmt.Sprintf("requires device %s, and this is %s (%s)", strings.Join(wanted, " or "), p.target.Kind, p.target.Arch)
}
