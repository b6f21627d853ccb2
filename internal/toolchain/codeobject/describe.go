package codeobject

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

// Describe writes what `gpujob inspect` prints.
func (f *File) Describe(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, f.summary())
	if f.Host != nil && f.Format == FormatLibrary {
		for _, function := range f.Host.Functions {
			fmt.Fprintf(table, "  function %s\n", diag.PrintableLine(function))
		}
	}
	for _, object := range f.Objects {
		if len(object.Kernels)+len(object.Globals) > 0 {
			object.describe(table)
		}
	}
	return table.Flush()
}

func (f *File) summary() string {
	targets := strings.Join(targetsOf(f.Objects), ", ")
	switch {
	case f.Format == FormatPTX:
		return f.Format + " for " + diag.PrintableLine(f.Objects[0].Arch)
	case f.Host == nil:
		return f.Format + " for " + targets
	case targets == "":
		return f.Format + " for " + f.Host.Arch + ", with no GPU code"
	}
	return f.Format + " for " + f.Host.Arch + ", with code for " + targets
}

func targetsOf(objects []*Object) []string {
	var targets []string
	for _, object := range objects {
		if target := diag.PrintableLine(object.Target()); !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets
}

func (o *Object) describe(w io.Writer) {
	fmt.Fprintf(w, "\n%s\n", diag.PrintableLine(o.Target()))
	for _, kernel := range slices.SortedStableFunc(slices.Values(o.Kernels), func(a, b *device.Signature) int { return cmp.Compare(a.Name, b.Name) }) {
		fmt.Fprintf(w, "  kernel %s\n", diag.PrintableLine(overloadName(kernel)))
		if kernel.Symbol != kernel.Name {
			fmt.Fprintf(w, "    symbol %s\n", diag.PrintableLine(kernel.Symbol))
		}
		if resources := describeResources(kernel.Resources); resources != "" {
			fmt.Fprintf(w, "    %s\n", resources)
		}
		for n, param := range kernel.Params {
			fmt.Fprintf(w, "    parameter %d\toffset %d\t%d B\t%s\n", n+1, param.Offset, param.Size, describeType(param))
		}
	}
	for _, global := range slices.SortedStableFunc(slices.Values(o.Globals), func(a, b *device.Global) int { return cmp.Compare(a.Name, b.Name) }) {
		fmt.Fprintf(w, "  global %s, %d B\n", diag.PrintableLine(global.Name), global.Bytes)
	}
}

func describeResources(r device.Resources) string {
	var parts []string
	add := func(format string, figure int64) {
		if figure != device.Unknown {
			parts = append(parts, fmt.Sprintf(format, figure))
		}
	}
	add("%d registers", r.Registers)
	add("%d B shared", r.SharedBytes)
	add("%d B local", r.LocalBytes)
	add("at most %d threads", r.MaxThreads)
	return strings.Join(parts, ", ")
}

func describeType(param device.Param) string {
	text := param.CType
	if text == "" {
		text = "untyped"
		if param.Kind != dtype.None {
			text = param.Kind.String()
		}
	}
	return diag.PrintableLine(strings.TrimSpace(text + " " + param.Name))
}
