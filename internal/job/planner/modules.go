package planner

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// moduleReader reads modules, and notes which of them the job uses.
type moduleReader struct {
	arrayReader
	modules map[string]*module
	aliases map[uint32]int // how many pieces of code have each checksum
}

// module is a module being planned. Its Kind is empty if it has none for this device, or that could not be read.
type module struct {
	plan.Module
	entry     yamldoc.Entry
	unmatched bool // only variants give its kind, and none is for this device
	used      bool
	passedBy  bool // a step that never runs on this device names it
}

var kindKeys = []string{"source", "code", "ir", "asm", "binary", "triton", "library"}

func (r *moduleReader) planModules() {
	r.modules = map[string]*module{}
	for _, entry := range r.root.Get("modules").Pairs() {
		name, ok := r.Name(entry.Key)
		if !ok {
			continue
		}
		if r.modules[name.Text] != nil {
			r.Fail(name.Pos, "there is a module named %q already", name.Text)
		}
		m := &module{Module: plan.Module{Name: name.Text, Pos: name.Pos}, entry: entry}
		r.modules[m.Name], r.job.Modules = m, append(r.job.Modules, &m.Module)
		if r.Is(entry.Value, yamldoc.Mapping) {
			keys := r.withVariant(m)
			r.moduleKind(m, keys)
			r.moduleOptions(m, keys)
		}
	}
}

// withVariant returns a module's keys, with those of the first variant that matches in their place.
func (r *moduleReader) withVariant(m *module) *node {
	base := m.entry.Value
	r.checkOneKind(base)
	var chosen *node
	for _, variant := range base.Get("variants").Elements() {
		r.checkOneKind(variant)
		if pattern, matches := r.matches(variant.Get("device")); matches && chosen == nil {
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

func (r *moduleReader) checkOneKind(mapping *node) {
	const hint = "a module is made from one of them; `variants` can choose by device"
	text := "source"
	if mapping.Get(text) == nil {
		text = "code"
	}
	r.AtMostOne(mapping, hint, text, "ir", "asm", "binary", "triton", "library")
}

func (r *moduleReader) moduleKind(m *module, keys *node) {
	for _, kind := range []plan.ModuleKind{plan.Source, plan.IR, plan.Asm, plan.Binary, plan.Library} {
		for _, item := range keys.Get(string(kind)).Elements() {
			if file, ok := r.location(item); ok {
				r.checkModuleFile(file.Text, item)
				m.Kind, m.Files = kind, append(m.Files, file)
			}
		}
	}
	if description := keys.Get("triton"); description != nil {
		r.tritonModule(m, description)
	}
	if code := keys.Get("code"); r.Is(code, yamldoc.Scalar) {
		if strings.TrimSpace(code.Text) == "" {
			r.Fail(code.Pos(), "`code` is empty").Hint("indent its lines further than the key")
		}
		m.Kind, m.Code = plan.Source, &plan.Code{Text: code.Text, Pos: code.TextPos(), Alias: r.aliasOf(code.Text)}
	}
	given := slices.ContainsFunc(kindKeys, func(key string) bool { return len(keys.Get(key).Elements()) > 0 })
	switch {
	case given || keys.Damaged:
	case len(keys.Get("variants").Elements()) > 0:
		m.unmatched = true
	default:
		r.Needs(m.entry, "one of `source`, `code`, `ir`, `asm`, `binary`, `triton` and `library`", "for example, source: kernels.hip")
	}
	if globals := keys.Find("globals"); m.Kind == plan.Library && len(globals.Value.Pairs()) > 0 {
		r.Fail(globals.Key.Pos(), "a library has no `globals`: its variables are its own").Hint("reach them through a function that it exports")
	}
}

func (r *moduleReader) aliasOf(code string) string {
	sum := crc32.ChecksumIEEE([]byte(code))
	if r.aliases == nil {
		r.aliases = map[uint32]int{}
	}
	r.aliases[sum]++
	return fmt.Sprintf("%s%08x-%d.inline", plan.AliasPrefix, sum, r.aliases[sum])
}

// checkModuleFile reports whether there is a file at path.
func (r *moduleReader) checkModuleFile(path string, at *node) bool {
	info, err := os.Stat(path)
	switch cause, _ := errors.AsType[*fs.PathError](err); {
	case errors.Is(err, fs.ErrNotExist):
		mistake := diag.New(diag.Job, "cannot read %s: no such file", path).WithHint("paths are relative to the job's file")
		if nearest, ok := nearestFile(path); ok {
			mistake = mistake.WithHint("did you mean %q?", nearest)
		}
		r.fileMistake(mistake, at)
	case cause != nil:
		r.fileMistake(diag.New(diag.Job, "cannot read %s: %v", path, cause.Err), at)
	case info.IsDir():
		r.fileMistake(diag.New(diag.Job, "cannot read %s: it is a folder", path), at)
	}
	return err == nil && !info.IsDir()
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

func (r *moduleReader) moduleOptions(m *module, keys *node) {
	for _, entry := range keys.Get("defines").Pairs() {
		name, ok := r.Name(entry.Key)
		value, _ := r.word(entry.Value)
		if macro, _, _ := strings.Cut(name.Text, "("); ok {
			r.wellFormed(plan.Name{Text: macro, Pos: name.Pos}, "a macro")
		}
		if value == name.Text && r.params[value] != nil {
			r.Fail(entry.Value.Pos(), "this defines %s as its own name", value).Hint("%s", r.dollarHint(value, ""))
		}
		m.Defines = append(m.Defines, plan.Define{Name: name.Text, Value: value})
	}
	for _, item := range keys.Get("include").Elements() {
		if folder, ok := r.location(item); ok {
			m.Include = append(m.Include, folder.Text)
		}
	}
	for _, item := range r.forDevice(keys.Get("options")).Elements() {
		if option, ok := r.word(item); ok && option != "" {
			m.Options = append(m.Options, option)
		}
	}
	m.NoFMA, m.Whole = !r.Flag(keys.Find("fma"), true), !r.Flag(keys.Find("extract"), true)
	compiler, _ := r.Choice(keys.Find("compiler"), "runtime", "offline")
	m.Offline, m.Runtime = compiler == "offline", compiler == "runtime" && keys.Get("compiler") != nil
	if r.required&device.DynamicParallelism != 0 && m.Kind == plan.Source && !m.Runtime && r.device().Has&device.DynamicParallelism != 0 {
		m.Offline, m.Relocatable = true, true
	}
}

func (r *moduleReader) bindGlobals() {
	for _, a := range r.arrayOrder {
		if a.module != "" && a.value != nil {
			r.bindGlobal(a)
		}
	}
}

func (r *moduleReader) bindGlobal(a *array) {
	symbol, ok := r.Name(a.Value.Get("symbol"))
	if !ok {
		symbol = plan.Name{Text: a.name, Pos: a.Key.Pos()}
	}
	m := r.modules[a.module]
	if m == nil {
		return
	}
	if slices.ContainsFunc(m.Globals, symbol.SameText) {
		r.Fail(symbol.Pos, "another global of module %q has the symbol %q already", m.Name, symbol.Text)
	}
	a.value.Symbol, m.Globals, m.used = symbol.Text, append(m.Globals, symbol), true
}

// ModuleNamed returns the module that a scalar names, or nil.
func (r *moduleReader) ModuleNamed(n *node) *plan.Module {
	if m := r.findModule(n); m != nil {
		return r.use(m)
	}
	return nil
}

// ModuleToBuild returns a copy of the module that a scalar names, for a step that builds it itself; or nil.
func (r *moduleReader) ModuleToBuild(n *node) *plan.Module {
	m := r.findModule(n)
	if m == nil {
		return nil
	}
	m.passedBy, m.used = true, m.used || m.unmatched && !r.dormant
	own := m.Module
	own.Kernels, own.Globals, own.Vias, own.Fields = nil, nil, nil, nil
	return &own
}

func (r *moduleReader) findModule(n *node) *module {
	name, ok := r.Name(n)
	if !ok {
		return nil
	}
	m := r.modules[name.Text]
	if m == nil {
		mistake := r.unknown(name, "module", slices.Collect(maps.Keys(r.modules)))
		mistake.Hint = r.dollarHint(name.Text, mistake.Hint)
	}
	return m
}

func (r *moduleReader) use(m *module) *plan.Module {
	m.used, m.passedBy = m.used || !r.dormant, m.passedBy || r.dormant
	return &m.Module
}

// ModuleOf returns the module of a launch or a call, or nil.
func (r *moduleReader) ModuleOf(action yamldoc.Entry) *plan.Module {
	if n := action.Value.Get("module"); n != nil {
		return r.ModuleNamed(n)
	}
	switch declared := r.root.Get("modules"); {
	case len(r.job.Modules) == 1:
		return r.use(r.modules[r.job.Modules[0].Name])
	case len(r.modules) > 1:
		r.Needs(action, "`module`, since the job has several", "the modules are: "+strings.Join(slices.Sorted(maps.Keys(r.modules)), ", "))
	case !r.root.Damaged && (declared == nil || declared.Kind == yamldoc.Mapping && !declared.Damaged && len(declared.Entries) == 0):
		r.Needs(action, "a module, and the job has none", "for example, modules: {kernels: {source: kernels.hip}}")
	}
	return nil
}

// finishModules drops the modules that are for other devices: by their variants, or by the `if` of each step that uses them.
func (r *moduleReader) finishModules() {
	r.job.Modules = slices.DeleteFunc(r.job.Modules, func(planned *plan.Module) bool {
		m := r.modules[planned.Name]
		if m.unmatched && m.used && !r.standIn {
			r.Fail(m.Pos, "the module %q has no code for this device, %s (%s)", m.Name, r.target.Kind, r.target.Arch).
				Hint("add a variant for it, or say in `requires` which devices the job is for")
		}
		return m.unmatched || m.passedBy && !m.used
	})
}
