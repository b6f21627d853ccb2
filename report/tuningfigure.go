package report

import (
	"cmp"
	_ "embed" // the page is part of the binary
	"fmt"
	"math"
	"slices"

	"github.com/gpujob/gpujob/internal/play/bench"
	"github.com/gpujob/gpujob/result"
)

//go:embed page/tuning.html
var tuningHTML string

// What the figures of all of a report's tunings may have together.
const (
	mostTuningDots   = 10_000
	mostDroppedLines = 5_000
)

// tuningFigure is a tuning on the page.
type tuningFigure struct {
	*result.Tuning
	Tally, Settings string // Settings are the winner's
	Ranking         ranking
	Links           []string // to the job of each row
	Dropped         []string
	MoreDropped     int
	Plot            *searchPlot
}

// searchPlot has a dot for each candidate in the order tried, and a line for the best so far.
type searchPlot struct {
	plot
	Dots, Finalists []point
	Best            series
	Winner          *point
}

func tuningFigures(r *result.Report) (figures []tuningFigure) {
	type key struct{ file, name, host, device string }
	links := map[key]string{}
	for n := range r.Jobs {
		job := &r.Jobs[n]
		links[key{job.File, job.Name, job.Device.Host, job.Device.ID}] = fmt.Sprint("#j", n)
	}
	for n := range r.Tunings {
		t := &r.Tunings[n]
		f := tuningFigure{Tuning: t, Tally: tallyCandidates(t), Ranking: newRanking(t), Dropped: droppedOf(t), Plot: newSearchPlot(t, mostTuningDots/len(r.Tunings))}
		if t.Winner != "" && len(t.Candidates) > 0 {
			f.Settings = settingsOf(t, &t.Candidates[0])
		}
		for row := range f.Ranking.Rows {
			f.Links = append(f.Links, links[key{t.File, t.Candidates[row].Name, t.Device.Host, t.Device.ID}])
		}
		f.MoreDropped = max(len(f.Dropped)-mostDroppedLines/len(r.Tunings), 0)
		f.Dropped = f.Dropped[:len(f.Dropped)-f.MoreDropped]
		figures = append(figures, f)
	}
	return figures
}

// newSearchPlot returns nil where there is nothing to compare.
func newSearchPlot(t *result.Tuning, mostDots int) *searchPlot {
	timed := slices.DeleteFunc(slices.Clone(t.Candidates), func(c result.Candidate) bool { return !isPlottable(c.MedianSeconds) || c.Trial < 1 })
	if len(timed) < 2 {
		return nil
	}
	byTime := func(a, b result.Candidate) int { return cmp.Compare(a.MedianSeconds, b.MedianSeconds) }
	slices.SortFunc(timed, func(a, b result.Candidate) int { return cmp.Compare(a.Trial, b.Trial) })
	last := max(timed[len(timed)-1].Trial, len(t.Candidates))
	p := &searchPlot{}
	y := p.scale(slices.MinFunc(timed, byTime).MedianSeconds, slices.MaxFunc(timed, byTime).MedianSeconds)
	x := func(trial int) float64 {
		return math.Round(plotLeft + plotInset + float64(trial-1)*(plotRight-plotLeft-2*plotInset)/float64(last-1))
	}
	best, stride := math.Inf(1), len(timed)/max(mostDots, 1)+1
	for n := range timed {
		c := &timed[n]
		dot := point{x(c.Trial), y(c.MedianSeconds), settingsOf(t, c) + ": " + bench.WithUnit(c.MedianSeconds, "s")}
		switch {
		case c.Name == t.Winner:
			p.Winner = &dot
		case c.Rounds > 0:
			p.Finalists = append(p.Finalists, dot)
		case n%stride == 0 || c.MedianSeconds < best:
			p.Dots = append(p.Dots, dot)
		}
		if c.MedianSeconds < best {
			if n > 0 {
				p.Best.Points = append(p.Best.Points, point{X: dot.X, Y: y(best)})
			}
			p.Best.Points, best = append(p.Best.Points, dot), c.MedianSeconds
		}
	}
	p.Best.Points = append(p.Best.Points, point{X: x(last), Y: y(best)})
	step := max(roundStep(float64(last)/mostColumnTicks), 1)
	for trial := step; trial <= float64(last); trial += step {
		p.XTicks = append(p.XTicks, tick{x(int(trial)), fmt.Sprint(int(trial))})
	}
	return p
}
