package codeobject

import (
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

const mostListed = 12

// Kernel finds a kernel by its symbol or as a job writes it: "ns::scan", "matmul<float, 16>", "put(const float*)".
// The error has no position.
func (o *Object) Kernel(name string) (*device.Signature, error) {
	if n := slices.IndexFunc(o.Kernels, func(k *device.Signature) bool { return k.Symbol == name }); n >= 0 {
		return o.Kernels[n], nil
	}
	wanted := readSpelling(name)
	var named, matches, related []*device.Signature
	var names []string
	for _, kernel := range o.Kernels {
		names = append(names, kernel.Name)
		has := readSpelling(overloadName(kernel))
		if has.stem == wanted.stem {
			related = append(related, kernel)
		}
		if has.name != wanted.name {
			continue
		}
		// An extern "C" kernel has no overloads to choose among.
		named = append(named, kernel)
		if wanted.params == "" || has.params == "" || has.params == wanted.params {
			matches = append(matches, kernel)
		}
	}
	missing := diag.New(diag.Job, "the module has no kernel %q", name)
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return nil, diag.New(diag.Job, "kernel %q has %d overloads", name, len(matches)).
			WithHint("name one of them: %s", listed(matches, overloadName))
	case len(named) > 0:
		return nil, missing.WithHint("it has %s", listed(named, overloadName))
	case len(related) > 0:
		return nil, missing.WithHint("it has %s", listed(related, func(k *device.Signature) string { return k.Name }))
	}
	return nil, missing.WithHint("%s", suggest(name, "kernels", names))
}

// Global finds a variable by its symbol or its name in the source. The error has no position.
func (o *Object) Global(name string) (*device.Global, error) {
	if n := slices.IndexFunc(o.Globals, func(g *device.Global) bool { return g.Symbol == name }); n >= 0 {
		return o.Globals[n], nil
	}
	wanted := readSpelling(name)
	var related []*device.Global
	var names []string
	for _, global := range o.Globals {
		has := readSpelling(global.Name)
		if has == wanted {
			return global, nil
		}
		names = append(names, global.Name)
		if has.stem == wanted.stem {
			related = append(related, global)
		}
	}
	missing := diag.New(diag.Job, "the module has no global %q", name)
	if len(related) > 0 {
		return nil, missing.WithHint("it has %s", listed(related, func(g *device.Global) string { return g.Name }))
	}
	return nil, missing.WithHint("%s", suggest(name, "globals", names))
}

// overloadName is a kernel's name with its parameters' types, if its symbol gives them.
func overloadName(kernel *device.Signature) string {
	_, types, typed := declaration(kernel.Symbol)
	if !typed {
		return kernel.Name
	}
	spelt := make([]string, len(types))
	for n, t := range types {
		spelt[n] = cType(unqualified(t))
	}
	return kernel.Name + "(" + strings.Join(spelt, ", ") + ")"
}

func listed[T any](items []T, name func(T) string) string {
	var names []string
	for _, item := range items[:min(len(items), mostListed)] {
		names = append(names, diag.PrintableLine(name(item)))
	}
	slices.Sort(names)
	if len(items) > mostListed {
		names = append(names, "...")
	}
	return strings.Join(slices.Compact(names), ", ")
}

func suggest(name, plural string, names []string) string {
	if len(names) == 0 {
		return "it has no " + plural
	}
	slices.Sort(names)
	return diag.PrintableLine(diag.Suggest(name, plural, slices.Compact(names)))
}
