package cli

import (
	"time"

	"github.com/schollz/progressbar/v3"
)

// progressInterval is how often progress is logged where there is no terminal for a bar.
const progressInterval = 10 * time.Second

// progress shows, on standard error, how many jobs have ended.
type progress struct {
	*app
	bar         *progressbar.ProgressBar
	done, total int
	logged      time.Time
}

func (a *app) canShowBar() bool { return isTerminal(a.stderr) && a.logFormat == "text" }

// startProgress takes -1 for a total that is not known.
func (a *app) startProgress(total int) *progress {
	p := &progress{app: a, total: total, logged: time.Now()}
	if total != 0 && total != 1 && a.canShowBar() {
		p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(a.stderr), progressbar.OptionShowCount(),
			progressbar.OptionSetDescription("jobs"), progressbar.OptionClearOnFinish(),
			progressbar.OptionSetRenderBlankState(true), progressbar.OptionSetSpinnerChangeInterval(0))
	}
	return p
}

// advance counts a job, and takes the bar away while show writes its result. Progress that cannot be shown is no error.
func (p *progress) advance(show func()) {
	p.done++
	if p.bar != nil {
		_ = p.bar.Clear()
		show()
		_ = p.bar.Add(1)
		return
	}
	show()
	if time.Since(p.logged) >= progressInterval && p.done != p.total {
		p.logged = time.Now()
		log := p.log.With("done", p.done)
		if p.total > 0 {
			log = log.With("total", p.total)
		}
		log.Info("jobs")
	}
}

func (p *progress) close() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
