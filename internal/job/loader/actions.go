package loader

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

func (p *planner) write(step *plan.Step, mapping *node) string {
	if !p.is(mapping, yamldoc.Mapping) || mapping.Damaged {
		p.noteAnything()
	}
	var names []string
	for _, entry := range mapping.Entries {
		name, _ := p.arrayNamed(entry.Key)
		if strings.Contains(entry.Key.Text, "$") && slices.Contains(names, name.Text) {
			p.fail(name.Pos, "this step writes %q twice", name.Text)
		}
		values, reads := p.contents(entry.Value, name.Text)
		p.checkReads(reads)
		step.Write, names = append(step.Write, plan.Write{Array: name, Values: values}), append(names, name.Text)
	}
	for _, write := range step.Write {
		if p.arrays[write.Array.Text] == nil {
			p.noteAnything()
		}
		p.noteWritten(write.Array.Text)
		p.notePointers(write.Array.Text, write.Values)
	}
	return strings.Join(names, ", ")
}

func (p *planner) exec(step *plan.Step, action yamldoc.Entry) string {
	step.Exec = &plan.Exec{Pos: action.Key.Pos(), Folder: filepath.Dir(p.path)}
	if !p.is(action.Value, yamldoc.Mapping) || action.Value.Damaged {
		p.noteAnything()
	}
	program := ""
	for n, item := range action.Value.Get("command").Elements() {
		word, _, ok := p.substitute(item, asText)
		if n == 0 {
			if program = strings.ReplaceAll(word, dirMark, "$dir"); ok && word == "" {
				p.fail(item.Pos(), "the program's name is empty")
			}
		}
		step.Exec.Command = append(step.Exec.Command, strings.Split(word, dirMark))
	}
	step.Exec.In, step.Exec.Out = p.arrayList(action.Value.Get("in")), p.arrayList(action.Value.Get("out"))
	for _, name := range step.Exec.Out {
		p.noteWritten(name.Text)
	}
	return program
}

// arrayList reads the names of different arrays, and leaves out those that are wrong.
func (p *planner) arrayList(list *node) []plan.Name {
	var names []plan.Name
	for _, item := range list.Elements() {
		switch name, named := p.arrayNamed(item); {
		case named == nil:
			p.incomplete++
		case slices.ContainsFunc(names, hasText(name.Text)):
			p.fail(name.Pos, "%q is in this list twice", name.Text)
		default:
			names = append(names, name)
		}
	}
	return names
}

func (p *planner) unload(step *plan.Step, n *node) string {
	m := p.moduleNamed(n)
	if m == nil {
		return ""
	}
	step.Unload = &plan.Name{Text: m.Name, Pos: n.Pos()}
	return m.Name
}

func (p *planner) swap(step *plan.Step, list *node) string {
	if step.Swap = p.arrayList(list); len(step.Swap) != 2 {
		p.noteAnything()
		return ""
	}
	a, b := p.arrays[step.Swap[0].Text], p.arrays[step.Swap[1].Text]
	for _, name := range step.Swap {
		if p.arrays[name.Text].module != "" {
			p.fail(name.Pos, "%q is a global, and only buffers can be swapped", name.Text)
		}
	}
	switch {
	case p.dormant:
		p.mergeStorage(a.name, b.name)
	case a.element != nil && b.element != nil && !a.element.Equal(b.element):
		p.fail(list.Pos(), "only buffers of one type can be swapped: %s is %s, and %s is %s", a.name, a.element.Name, b.name, b.element.Name)
		p.noteAnything()
	default:
		p.noteSwap(a.name, b.name)
	}
	return a.name + ", " + b.name
}

func (p *planner) save(step *plan.Step, mapping *node) string {
	var names []string
	for _, entry := range mapping.Entries {
		name, _ := p.arrayNamed(entry.Key)
		path, ok := p.name(entry.Value)
		switch {
		case !ok:
		case !filepath.IsLocal(path.Text):
			p.fail(path.Pos, "%s lies outside the output folder, which `save` cannot leave", path.Text).
				hint("give a relative path that stays inside it, and choose the folder with --out")
		default:
			p.checkWritable(path, "`save`")
		}
		path.Text = filepath.Clean(path.Text)
		step.Save, names = append(step.Save, plan.Save{Array: name, Path: path}), append(names, name.Text)
	}
	return strings.Join(names, ", ")
}

// checkWritable reports a path whose ending is not that of a file which gpujob can write.
func (p *planner) checkWritable(path plan.Name, what string) {
	if !slices.Contains([]string{".npy", ".bin", ".raw"}, strings.ToLower(filepath.Ext(path.Text))) {
		p.fail(path.Pos, "%s needs a name that ends in .npy or .bin, not %q", what, filepath.Base(path.Text))
	}
}
