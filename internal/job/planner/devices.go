package planner

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

var deviceWords = []string{"hip", "cuda", "cpu", "gpu"}

// matches holds a device pattern against the target. The pattern is empty if it is wrong.
func (r *paramReader) matches(n *node) (pattern string, matches bool) {
	text, ok := r.Text(n)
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
		r.Fail(n.Pos(), "%q is not a device pattern", text).Hint("%s", hint)
		return "", false
	}
	r.patterns = append(r.patterns, pattern)
	return pattern, r.device().Matches(pattern)
}

// forDevice returns the first value of a mapping whose pattern matches, or nil. Any other node is for every device.
func (r *paramReader) forDevice(n *node) (chosen *node) {
	if !n.Is(yamldoc.Mapping) {
		return n
	}
	for _, entry := range n.Entries {
		if _, matches := r.matches(entry.Key); matches && chosen == nil {
			chosen = entry.Value
		}
	}
	return chosen
}

func (r *paramReader) device() device.Info {
	r.deviceUses++
	return r.target
}
