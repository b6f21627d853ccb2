package planner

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
func (r *paramReader) duration(entry yamldoc.Entry) time.Duration {
	text, ok := r.Text(entry.Value)
	if !ok {
		return 0
	}
	duration, err := time.ParseDuration(strings.Replace(strings.ToLower(strings.ReplaceAll(text, " ", "")), "min", "m", 1))
	if err != nil || duration <= 0 {
		r.Fail(entry.Value.Pos(), "`%s` must be a time above zero with its unit, not %q", entry.Key.Text, text).
			Hint("%s", r.dollarHint(text, "for example 500us, 1.5ms, 30s, 2m or 1h"))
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

// parseFlops reads operations with their unit, such as 10TFLOP.
func parseFlops(text string) (float64, bool) {
	number, unit := splitUnit(text)
	prefix, found := strings.CutSuffix(strings.TrimSuffix(unit, "S"), "FLOP")
	scale, err := humanize.ParseBytes("1" + prefix)
	return number * float64(scale), found && err == nil && len(prefix) <= 1
}

// rate reads an amount a second, such as 900GB/s. It is 0 if the key is left out.
func (r *paramReader) rate(entry yamldoc.Entry, parse func(string) (float64, bool), example string) float64 {
	text, ok := r.Text(entry.Value)
	if !ok {
		return 0
	}
	amount, perSecond := strings.CutSuffix(strings.ToUpper(text), "/S")
	value, ok := parse(amount)
	perSecond = perSecond || strings.HasSuffix(amount, "FLOPS")
	if !ok || !perSecond || !(value > 0) || math.IsInf(value, 0) || strings.HasSuffix(text, "b/s") && text != strings.ToLower(text) {
		r.Fail(entry.Value.Pos(), "`%s` must be a rate above zero with its unit, not %q", entry.Key.Text, text).
			Hint("%s", r.dollarHint(text, "for example "+example))
	}
	return value
}
