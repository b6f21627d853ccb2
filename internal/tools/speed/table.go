package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

const heading = "| work | gpujob | beside | must reach | goal |\n| --- | --- | --- | --- | --- |"

type row struct {
	work, gpujob, beside string
	must, goal           target
}

func (r row) String() string {
	return "| " + strings.Join([]string{r.work, r.gpujob, r.beside, r.must.String(), r.goal.String()}, " | ") + " |"
}

// target is a cell that judges a figure. The zero value is an empty one.
type target struct {
	text   string
	missed bool
}

func wants(text string, met bool) target { return target{text, !met} }

// within wants a figure to be at most so many times another, and shows how many times it is.
func within(limit float64, what string, figure, other float64) target {
	return wants(fmt.Sprintf("%g× %s (%.2f×)", limit, what, figure/other), figure <= limit*other)
}

func (t target) String() string {
	switch {
	case t.text == "":
		return ""
	case t.missed:
		return "**missed**: " + t.text
	}
	return "met: " + t.text
}

// duration writes seconds with three digits, or as whole milliseconds.
func duration(seconds float64) string {
	switch {
	case seconds >= 0.1:
		return humanize.Comma(int64(math.Round(seconds*1e3))) + " ms"
	case seconds >= 0.5e-3:
		return fmt.Sprintf("%.3g ms", seconds*1e3)
	}
	return fmt.Sprintf("%.3g µs", seconds*1e6)
}

// count writes a large power of two as one.
func count(n int) string {
	if fraction, exponent := math.Frexp(float64(n)); fraction == 0.5 && n >= 1<<16 {
		return fmt.Sprintf("2^%d", exponent-1)
	}
	return humanize.Comma(int64(n))
}
