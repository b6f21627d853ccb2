package loader

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

type node = yamldoc.Node

// planner makes the plan of one combination for one device, and gathers every mistake on the way. What it cannot
// work out comes back as nil or false, and whatever depends on that is passed over without a further message.
type planner struct {
	*document
	combination combination
	target      device.Info
	standIn     bool     // the target is not a device that the job was asked to run on
	deviceUses  int      // how often the target has been consulted
	patterns    []string // those that it has been held against

	job      *plan.Job
	family   string
	tags     []string
	excluded bool // by the matrix, whatever the device
	mistakes diag.List
	gap      *node // the first that was passed over
	// pending has the formulas read since the latest whole began, and incomplete counts the values that could not be read.
	pending    []*plan.Formula
	incomplete int

	declared     map[string]declaration
	refusedNames []string
	params       map[string]*param
	paramOrder   []*param
	types        map[string]*lazy[*dtype.Type]
	arrays       map[string]*array
	arrayOrder   []*array
	modules      map[string]*module
	resolving    []string // the definitions being worked out, outermost first
	substituted  int      // bytes that $NAME has added

	flow
	stepScope
}

func newPlanner(d *document, c combination, target device.Info) *planner {
	return &planner{
		document: d, combination: c, target: target, job: &plan.Job{Pos: d.root.Pos()}, declared: map[string]declaration{},
		params: map[string]*param{}, types: map[string]*lazy[*dtype.Type]{}, arrays: map[string]*array{}, modules: map[string]*module{},
	}
}

// passedOver keeps a plan with a part missing from being played, should the schema let a wrong form through.
const passedOver = "this value cannot be used here"

func (p *planner) plan() *plan.Job {
	p.declareParams()
	p.declareTypes()
	p.declareArrays()
	p.identify()
	if p.job.Skip = p.skipReason(); p.job.Skip == "" {
		p.settings()
		p.planTypes()
		p.planModules()
		p.planArrays()
		p.planSteps()
		p.finishModules()
	}
	p.job.Params = p.paramValues()
	if p.gap != nil && len(p.mistakes)+len(p.document.mistakes) == 0 {
		p.fail(p.gap.Pos(), passedOver)
	}
	return p.job
}

// reported is a mistake that has been reported, and can still be given a hint.
type reported struct{ mistake *diag.Error }

func (r reported) hint(format string, args ...any) { r.mistake.Hint = fmt.Sprintf(format, args...) }

func (p *planner) fail(pos diag.Pos, format string, args ...any) reported {
	mistake := diag.At(pos, format, args...)
	p.add(mistake)
	return reported{mistake}
}

// add reports the mistakes in err, and says whether there were none.
func (p *planner) add(err error) bool {
	if err != nil && !p.flooded() {
		p.mistakes.Add(err)
	}
	return err == nil
}

func (p *planner) flooded() bool { return len(p.mistakes) >= yamldoc.MostErrors }

// is reports whether a node is there and of this kind. One of another kind has been reported by the schema.
func (p *planner) is(n *node, kind yamldoc.Kind) bool {
	if n != nil && n.Kind != kind && p.gap == nil {
		p.gap = n
	}
	return n.Is(kind) && !p.flooded()
}

// unknown reports a name that is none of the candidates, unless an earlier mistake may have hidden it.
func (p *planner) unknown(name plan.Name, what string, candidates []string) *diag.Error {
	mistake := diag.At(name.Pos, "unknown %s %q", what, name.Text)
	if !p.inDoubt(name.Text) && !p.flooded() {
		p.add(mistake.WithHint("%s", diag.Suggest(name.Text, what+"s", candidates)))
	}
	return mistake
}

// needs reports a missing key, unless an earlier mistake in the mapping may be why.
func (p *planner) needs(entry yamldoc.Entry, what, hint string) {
	if !entry.Value.Damaged {
		p.fail(entry.Key.Pos(), "`%s` needs %s", entry.Key.Text, what).hint("%s", hint)
	}
}

// atMostOne returns the first of these keys that a mapping has, and reports the others.
func (p *planner) atMostOne(mapping *node, hint string, keys ...string) (first yamldoc.Entry) {
	for _, entry := range mapping.Pairs() {
		switch {
		case !slices.Contains(keys, entry.Key.Text):
		case first.Key == nil:
			first = entry
		default:
			p.fail(entry.Key.Pos(), "`%s` cannot stand beside `%s`", entry.Key.Text, first.Key.Text).hint("%s", hint)
		}
	}
	return first
}

// onlyBeside reports a key that a mapping has without the other that gives it meaning.
func (p *planner) onlyBeside(mapping *node, key, other string) {
	if entry := mapping.Find(key); entry.Key != nil && mapping.Get(other) == nil && !mapping.Damaged {
		p.fail(entry.Key.Pos(), "`%s` needs `%s` beside it", key, other)
	}
}

func (p *planner) device() device.Info {
	p.deviceUses++
	return p.target
}

// identify works out what must be known of a job before any device is.
func (p *planner) identify() {
	p.family = stem(p.path)
	everywhere := func(n *node) (string, bool) {
		uses := p.deviceUses
		text, ok := p.text(n)
		if ok && p.deviceUses > uses {
			p.fail(n.Pos(), "a job's name and tags cannot depend on the device")
			return n.Text, true
		}
		return text, ok
	}
	if name, ok := everywhere(p.root.Get("name")); ok {
		p.family = name
	}
	p.job.Name = p.family + p.combination.String()
	for _, item := range p.root.Get("tags").Elements() {
		if tag, ok := everywhere(item); ok {
			p.tags = append(p.tags, tag)
		}
	}
}

func (p *planner) settings() {
	if seed, ok := p.constant(p.root.Get("seed"), "`seed`"); ok {
		whole, isWhole := seed.Whole()
		switch {
		case seed.Kind == dtype.U64:
			p.job.Seed = seed.Bits
		case isWhole && whole >= 0:
			p.job.Seed = uint64(whole)
		default:
			p.fail(p.root.Get("seed").Pos(), "`seed` must be a whole number, 0 or more, not %s", seed)
		}
	}
	p.job.Timeout = p.duration(p.root.Find("timeout"))
	if reason := p.forDevice(p.root.Get("known_failure")); p.is(reason, yamldoc.Scalar) {
		if _, isFlag := flagWords[strings.ToLower(reason.Text)]; isFlag || strings.TrimSpace(reason.Text) == "" {
			p.fail(reason.Pos(), "`known_failure` takes the reason why the job fails").hint("say what is wrong, or remove the key")
		}
		p.job.KnownFailure = reason.Text
	}
}

// location returns a path of the job as it leads from the working directory.
func (p *planner) location(n *node) (plan.Name, bool) {
	name, ok := p.name(n)
	if ok && !filepath.IsAbs(name.Text) {
		name.Text = filepath.Join(filepath.Dir(p.path), name.Text)
	}
	return name, ok
}

// mayLackFiles reports whether input files are left for the real device to check: a job with `requires` may keep them
// only where it runs.
func (p *planner) mayLackFiles() bool {
	if p.standIn && p.root.Get("requires") != nil {
		p.deviceUses++
		return true
	}
	return false
}

func (p *planner) fileMistake(err error, at *node) {
	if !p.mayLackFiles() {
		p.add(diag.Place(err, at.Pos()))
	}
}
