package planner

import (
	"fmt"
	"slices"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

type node = yamldoc.Node

// formReader gathers a job's mistakes, and judges which keys a mapping has and which names are free.
type formReader struct {
	root     *node
	doubtful map[string]bool
	mistakes diag.List
	gap      *node // the first that was passed over

	declared     map[string]declaration
	refusedNames []string
	resolving    []definition // those being worked out, outermost first
	deviceUses   int          // how often the target has been consulted
}

// Reported is a mistake that has been reported, and can still be given a hint.
type Reported struct{ mistake *diag.Error }

// Hint says how to mend the mistake.
func (r Reported) Hint(format string, args ...any) { r.mistake.Hint = fmt.Sprintf(format, args...) }

// Fail reports a mistake.
func (r *formReader) Fail(pos diag.Pos, format string, args ...any) Reported {
	mistake := diag.At(pos, format, args...)
	r.add(mistake)
	return Reported{mistake}
}

// add reports the mistakes in err, and says whether there were none.
func (r *formReader) add(err error) bool {
	if err != nil && !r.flooded() {
		r.mistakes.Add(err)
	}
	return err == nil
}

func (r *formReader) flooded() bool { return len(r.mistakes) >= yamldoc.MostErrors }

// Is reports whether a node is there and of this kind. One of another kind has been reported by the schema.
func (r *formReader) Is(n *node, kind yamldoc.Kind) bool {
	if n != nil && n.Kind != kind && r.gap == nil {
		r.gap = n
	}
	return n.Is(kind) && !r.flooded()
}

// unknown reports a name that is none of the candidates, unless an earlier mistake may have hidden it.
func (r *formReader) unknown(name plan.Name, what string, candidates []string) *diag.Error {
	mistake := diag.At(name.Pos, "unknown %s %q", what, name.Text)
	if !r.inDoubt(name.Text) && !r.flooded() {
		r.add(mistake.WithHint("%s", diag.Suggest(name.Text, what+"s", candidates)))
	}
	return mistake
}

// Needs reports a missing key, unless an earlier mistake in the mapping may be why.
func (r *formReader) Needs(entry yamldoc.Entry, what, hint string) {
	if !entry.Value.Damaged {
		r.Fail(entry.Key.Pos(), "`%s` needs %s", entry.Key.Text, what).Hint("%s", hint)
	}
}

// AtMostOne returns the first of these keys that a mapping has, and reports the others.
func (r *formReader) AtMostOne(mapping *node, hint string, keys ...string) (first yamldoc.Entry) {
	for _, entry := range mapping.Pairs() {
		switch {
		case !slices.Contains(keys, entry.Key.Text):
		case first.Key == nil:
			first = entry
		default:
			r.Fail(entry.Key.Pos(), "`%s` cannot stand beside `%s`", entry.Key.Text, first.Key.Text).Hint("%s", hint)
		}
	}
	return first
}

// onlyBeside reports a key that a mapping has without the other that gives it meaning.
func (r *formReader) onlyBeside(mapping *node, key, other string) {
	if entry := mapping.Find(key); entry.Key != nil && mapping.Get(other) == nil && !mapping.Damaged {
		r.Fail(entry.Key.Pos(), "`%s` needs `%s` beside it", key, other)
	}
}
