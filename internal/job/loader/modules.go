package loader

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// module is a module being planned. Its Kind is empty if it has none for this device, or that could not be read.
type module struct {
	plan.Module
	entry     yamldoc.Entry
	unmatched bool // only variants give its kind, and none is for this device
	used      bool
	passedBy  bool // a step that never runs on this device names it
}

var kindKeys = []string{"source", "code", "ir", "binary", "library"}

func (p *planner) planModules() {
	for _, entry := range p.root.Get("modules").Pairs() {
		name, ok := p.name(entry.Key)
		if !ok {
			continue
		}
		if p.modules[name.Text] != nil {
			p.fail(name.Pos, "there is a module named %q already", name.Text)
		}
		m := &module{Module: plan.Module{Name: name.Text, Pos: name.Pos}, entry: entry}
		p.modules[m.Name], p.job.Modules = m, append(p.job.Modules, &m.Module)
		if p.is(entry.Value, yamldoc.Mapping) {
			keys := p.withVariant(m)
			p.moduleKind(m, keys)
			p.moduleOptions(m, keys)
		}
	}
}

// withVariant returns a module's keys, with those of the first variant that matches in their place.
func (p *planner) withVariant(m *module) *node {
	base := m.entry.Value
	p.checkOneKind(base)
	var chosen *node
	for _, variant := range base.Get("variants").Elements() {
		p.checkOneKind(variant)
		if pattern, matches := p.matches(variant.Get("device")); matches && chosen == nil {
			chosen, m.Variant = variant, pattern
		}
	}
	if chosen == nil {
		return base
	}
	hasKind := func(mapping *node, keys []string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return mapping.Get(key) != nil })
	}
	// `source` and `code` are replaced one by one only in a module that has both.
	inParts := base.Get("source") != nil && base.Get("code") != nil && !hasKind(chosen, kindKeys[2:])
	keys := &node{Kind: yamldoc.Mapping, Damaged: base.Damaged || chosen.Damaged, Entries: slices.Clone(chosen.Entries)}
	for _, entry := range base.Entries {
		replacedKind := slices.Contains(kindKeys, entry.Key.Text) && hasKind(chosen, kindKeys) && !inParts
		if chosen.Get(entry.Key.Text) == nil && !replacedKind {
			keys.Entries = append(keys.Entries, entry)
		}
	}
	return keys
}

func (p *planner) checkOneKind(mapping *node) {
	const hint = "a module is made from one of them; `variants` can choose by device"
	text := "source"
	if mapping.Get(text) == nil {
		text = "code"
	}
	p.atMostOne(mapping, hint, text, "ir", "binary", "library")
}

func (p *planner) moduleKind(m *module, keys *node) {
	for _, kind := range []plan.ModuleKind{plan.Source, plan.IR, plan.Binary, plan.Library} {
		for _, item := range keys.Get(string(kind)).Elements() {
			if file, ok := p.location(item); ok {
				p.checkModuleFile(file.Text, item)
				m.Kind, m.Files = kind, append(m.Files, file)
			}
		}
	}
	if code := keys.Get("code"); p.is(code, yamldoc.Scalar) {
		if strings.TrimSpace(code.Text) == "" {
			p.fail(code.Pos(), "`code` is empty").hint("indent its lines further than the key")
		}
		m.Kind, m.Code = plan.Source, &plan.Code{Text: code.Text, Pos: code.TextPos()}
	}
	given := slices.ContainsFunc(kindKeys, func(key string) bool { return len(keys.Get(key).Elements()) > 0 })
	switch {
	case given || keys.Damaged:
	case len(keys.Get("variants").Elements()) > 0:
		m.unmatched = true
	default:
		p.needs(m.entry, "one of `source`, `code`, `ir`, `binary` and `library`", "for example, source: kernels.hip")
	}
	if globals := keys.Find("globals"); m.Kind == plan.Library && len(globals.Value.Pairs()) > 0 {
		p.fail(globals.Key.Pos(), "a library has no `globals`: its variables are its own").hint("reach them through a function that it exports")
	}
}

func (p *planner) checkModuleFile(path string, at *node) {
	info, err := os.Stat(path)
	switch cause, _ := errors.AsType[*fs.PathError](err); {
	case errors.Is(err, fs.ErrNotExist):
		mistake := diag.New(diag.Job, "cannot read %s: no such file", path).WithHint("paths are relative to the job's file")
		if nearest, ok := nearestFile(path); ok {
			mistake = mistake.WithHint("did you mean %q?", nearest)
		}
		p.fileMistake(mistake, at)
	case cause != nil:
		p.fileMistake(diag.New(diag.Job, "cannot read %s: %v", path, cause.Err), at)
	case info.IsDir():
		p.fileMistake(diag.New(diag.Job, "cannot read %s: it is a folder", path), at)
	}
}

func nearestFile(path string) (string, bool) {
	entries, _ := os.ReadDir(filepath.Dir(path)) // a folder that cannot be read has nothing to suggest
	var names []string
	for _, entry := range entries {
		if strings.EqualFold(filepath.Ext(entry.Name()), filepath.Ext(path)) {
			names = append(names, entry.Name())
		}
	}
	return diag.Nearest(filepath.Base(path), names)
}

func (p *planner) moduleOptions(m *module, keys *node) {
	for _, entry := range keys.Get("defines").Pairs() {
		name, ok := p.name(entry.Key)
		value, _ := p.word(entry.Value)
		if macro, _, _ := strings.Cut(name.Text, "("); ok {
			p.wellFormed(plan.Name{Text: macro, Pos: name.Pos}, "a macro")
		}
		if value == name.Text && p.params[value] != nil {
			p.fail(entry.Value.Pos(), "this defines %s as its own name", value).hint("%s", p.dollarHint(value, ""))
		}
		m.Defines = append(m.Defines, plan.Define{Name: name.Text, Value: value})
	}
	for _, item := range keys.Get("include").Elements() {
		if folder, ok := p.location(item); ok {
			m.Include = append(m.Include, folder.Text)
		}
	}
	for _, item := range p.forDevice(keys.Get("options")).Elements() {
		if option, ok := p.word(item); ok && option != "" {
			m.Options = append(m.Options, option)
		}
	}
	m.NoFMA, m.Whole = !p.flag(keys.Find("fma"), true), !p.flag(keys.Find("extract"), true)
	compiler, _ := p.choice(keys.Find("compiler"), "runtime", "offline")
	m.Offline = compiler == "offline"
}

func (p *planner) bindGlobal(a *array) {
	symbol, ok := p.name(a.Value.Get("symbol"))
	if !ok {
		symbol = plan.Name{Text: a.name, Pos: a.Key.Pos()}
	}
	m := p.modules[a.module]
	if m == nil {
		return
	}
	if slices.ContainsFunc(m.Globals, hasText(symbol.Text)) {
		p.fail(symbol.Pos, "another global of module %q has the symbol %q already", m.Name, symbol.Text)
	}
	a.value.Symbol, m.Globals, m.used = symbol.Text, append(m.Globals, symbol), true
}

func hasText(text string) func(plan.Name) bool {
	return func(name plan.Name) bool { return name.Text == text }
}

// moduleNamed returns the module that a scalar names, or nil.
func (p *planner) moduleNamed(n *node) *module {
	name, ok := p.name(n)
	if !ok {
		return nil
	}
	m := p.modules[name.Text]
	if m == nil {
		mistake := p.unknown(name, "module", slices.Collect(maps.Keys(p.modules)))
		mistake.Hint = p.dollarHint(name.Text, mistake.Hint)
		return nil
	}
	return p.use(m)
}

func (p *planner) use(m *module) *module {
	m.used, m.passedBy = m.used || !p.dormant, m.passedBy || p.dormant
	return m
}

// moduleOf returns the module of a launch or a call, or nil.
func (p *planner) moduleOf(action yamldoc.Entry) *module {
	if n := action.Value.Get("module"); n != nil {
		return p.moduleNamed(n)
	}
	switch declared := p.root.Get("modules"); {
	case len(p.job.Modules) == 1:
		return p.use(p.modules[p.job.Modules[0].Name])
	case len(p.modules) > 1:
		p.needs(action, "`module`, since the job has several", "the modules are: "+strings.Join(slices.Sorted(maps.Keys(p.modules)), ", "))
	case !p.root.Damaged && (declared == nil || declared.Kind == yamldoc.Mapping && !declared.Damaged && len(declared.Entries) == 0):
		p.needs(action, "a module, and the job has none", "for example, modules: {kernels: {source: kernels.hip}}")
	}
	return nil
}

// finishModules drops the modules that are for other devices: by their variants, or by the `if` of each step that uses them.
func (p *planner) finishModules() {
	p.job.Modules = slices.DeleteFunc(p.job.Modules, func(planned *plan.Module) bool {
		m := p.modules[planned.Name]
		if m.unmatched && m.used && !p.standIn {
			p.fail(m.Pos, "the module %q has no code for this device, %s (%s)", m.Name, p.target.Kind, p.target.Arch).
				hint("add a variant for it, or say in `requires` which devices the job is for")
		}
		return m.unmatched || m.passedBy && !m.used
	})
}
