package play

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/result"
)

// aliased matches a place under a plan.Code's Alias, as diag.Pos writes it.
var aliased = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(` + plan.AliasPrefix + `[\w.-]+?\.inline):(\d+)(?::(\d+))?`)
})

// ownPlaces turns the places that a device finds in a shared build into those in the job's own file.
type ownPlaces []*plan.Module

func (modules ownPlaces) of(pos diag.Pos) diag.Pos {
	for _, m := range modules {
		if code := m.Code; code != nil && code.Alias != "" && code.Alias == pos.File {
			pos.File, pos.Line = code.Pos.File, code.Pos.Line+pos.Line-1
			if pos.Column > 0 {
				pos.Column += max(code.Pos.Column-1, 0)
			}
			break
		}
	}
	return pos
}

func (modules ownPlaces) rewrite(texts ...*string) {
	for _, text := range texts {
		if !strings.Contains(*text, plan.AliasPrefix) {
			continue
		}
		*text = aliased().ReplaceAllStringFunc(*text, func(place string) string {
			parts := aliased().FindStringSubmatch(place)
			line, _ := strconv.Atoi(parts[2])
			column, _ := strconv.Atoi(parts[3]) // 0 for none
			return modules.of(diag.Pos{File: parts[1], Line: line, Column: column}).String()
		})
	}
}

func (modules ownPlaces) inProblems(problems []result.Problem) {
	for n := range problems {
		p := &problems[n]
		pos := modules.of(diag.Pos{File: p.File, Line: p.Line, Column: p.Column})
		p.File, p.Line, p.Column = pos.File, pos.Line, pos.Column
		modules.rewrite(&p.Message, &p.Hint)
	}
}

// inEvent changes an event before it leaves the player.
func (modules ownPlaces) inEvent(event Event) Event {
	if step := event.Step; step != nil {
		modules.inProblems(step.Problems)
		modules.rewrite(&step.Message)
		for n := range step.Notes {
			modules.rewrite(&step.Notes[n])
		}
	}
	if end := event.End; end != nil {
		modules.inProblems(end.Problems)
		for n, warning := range end.Warnings {
			own := *warning // it may be an image's
			own.Pos = modules.of(own.Pos)
			modules.rewrite(&own.Message, &own.Hint)
			end.Warnings[n] = &own
		}
	}
	return event
}
