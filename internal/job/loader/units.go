package loader

import (
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"

	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// duration reads a time such as 30s. It is 0 if the key is left out.
func (p *planner) duration(entry yamldoc.Entry) time.Duration {
	text, ok := p.text(entry.Value)
	if !ok {
		return 0
	}
	duration, err := time.ParseDuration(strings.Replace(strings.ToLower(strings.ReplaceAll(text, " ", "")), "min", "m", 1))
	if err != nil || duration <= 0 {
		p.fail(entry.Value.Pos(), "`%s` must be a time above zero with its unit, not %q", entry.Key.Text, text).
			hint("%s", p.dollarHint(text, "for example 500us, 1.5ms, 30s, 2m or 1h"))
	}
	return duration
}

// parseSize reads bytes with their unit, such as 8GiB or 1.5 MB.
func parseSize(text string) (float64, bool) {
	number, unit := splitUnit(text)
	scale, err := humanize.ParseBytes("1" + unit)
	return number * float64(scale), err == nil && number >= 0 && strings.HasSuffix(unit, "B")
}

// splitUnit returns the number with which text begins, or NaN, and the letters that follow it.
func splitUnit(text string) (float64, string) {
	digits := strings.TrimRightFunc(text, unicode.IsLetter)
	number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
	if err != nil || strings.ContainsAny(digits, "xX") {
		number = math.NaN()
	}
	return number, strings.ToUpper(text[len(digits):])
}

// memory reads a size with its unit, or a formula for the bytes.
func (p *planner) memory(n *node) (int64, bool) {
	text, ok := p.text(n)
	if !ok {
		return 0, false
	}
	if size, ok := parseSize(text); ok {
		return int64(min(size, 1<<62)), true
	}
	if number, unit := splitUnit(text); unit != "" && !math.IsNaN(number) {
		p.fail(n.Pos(), "`memory` must be a size such as 8GiB or 500MB, not %q", text)
		return 0, false
	}
	return p.wholeConstant(n, "`memory`", 0)
}

// parseFlops reads operations with their unit, such as 10TFLOP.
func parseFlops(text string) (float64, bool) {
	number, unit := splitUnit(text)
	prefix, found := strings.CutSuffix(strings.TrimSuffix(unit, "S"), "FLOP")
	scale, err := humanize.ParseBytes("1" + prefix)
	return number * float64(scale), found && err == nil && len(prefix) <= 1
}

// rate reads an amount a second, such as 900GB/s. It is 0 if the key is left out.
func (p *planner) rate(entry yamldoc.Entry, parse func(string) (float64, bool), example string) float64 {
	text, ok := p.text(entry.Value)
	if !ok {
		return 0
	}
	amount, perSecond := strings.CutSuffix(strings.ToUpper(text), "/S")
	value, ok := parse(amount)
	perSecond = perSecond || strings.HasSuffix(amount, "FLOPS")
	if !ok || !perSecond || !(value > 0) || math.IsInf(value, 0) || strings.HasSuffix(text, "b/s") && text != strings.ToLower(text) {
		p.fail(entry.Value.Pos(), "`%s` must be a rate above zero with its unit, not %q", entry.Key.Text, text).
			hint("%s", p.dollarHint(text, "for example "+example))
	}
	return value
}
