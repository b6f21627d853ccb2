package codeobject

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
)

// amdProcessors names the low byte of an AMD code object's flags, which is what the loader goes by.
var amdProcessors = [...]string{
	0x28: "gfx801", "gfx802", "gfx803", "gfx810", "gfx900", "gfx902", "gfx904", "gfx906",
	0x30: "gfx908", "gfx909", "gfx90c", "gfx1010", "gfx1011", "gfx1012", "gfx1030", "gfx1031", "gfx1032", "gfx1033",
	0x3d: "gfx1035", "gfx1034", "gfx90a", "gfx940", "gfx1100", "gfx1013", "gfx1150", "gfx1103", "gfx1036", "gfx1101",
	0x47: "gfx1102", "gfx1200", "gfx1250", "gfx1151", "gfx941", "gfx942",
	0x4e: "gfx1201", "gfx950",
}

// amdTarget reads a code object's architecture and settings. One that the table lacks is named by the metadata's target.
func amdTarget(flags uint32, abiVersion uint8, target string) (arch, features string) {
	if processor := int(flags & 0xff); processor < len(amdProcessors) {
		arch = amdProcessors[processor]
	}
	if arch == "" {
		arch, _, _ = strings.Cut(strings.TrimPrefix(target, amdTriple), ":")
	}
	if abiVersion == amdVersion3 { // one bit for each, which cannot tell "off" from "not supported"
		return arch, [2]string{1: ":sramecc+"}[flags>>9&1] + [2]string{1: ":xnack+"}[flags>>8&1]
	}
	return arch, [4]string{2: ":sramecc-", 3: ":sramecc+"}[flags>>10&3] + [4]string{2: ":xnack-", 3: ":xnack+"}[flags>>8&3]
}

// genericFor returns the generic target whose code runs on an AMD architecture, if there is one.
func genericFor(arch string) string {
	switch family := arch[:max(len(arch)-1, 0)]; family {
	case "gfx90":
		if arch != "gfx908" && arch != "gfx90a" {
			return "gfx9-generic"
		}
	case "gfx94", "gfx95":
		return "gfx9-4-generic"
	case "gfx101":
		return "gfx10-1-generic"
	case "gfx103":
		return "gfx10-3-generic"
	case "gfx110", "gfx115":
		return "gfx11-generic"
	case "gfx120":
		return "gfx12-generic"
	case "gfx125":
		return "gfx12-5-generic"
	}
	return ""
}

// Target names what an object is for: "gfx90a:xnack-", "sm_90", "sm_80 PTX".
func (o *Object) Target() string {
	if o.PTX {
		return o.Arch + " PTX"
	}
	return o.Arch + o.Features
}

// For returns the object that suits a device best. Of a program built from several source files it returns the
// first's, and on AMD each of the others must have one too, since the runtime there aborts otherwise.
func (f *File) For(info device.Info) (*Object, error) {
	// A part with nothing in it, such as the one that nvcc's link step adds, is never loaded.
	objects := slices.DeleteFunc(slices.Clone(f.Objects), func(o *Object) bool { return len(o.Kernels)+len(o.Globals) == 0 })
	if len(objects) == 0 {
		objects = f.Objects
	}
	var best *Object
	covered := map[int]bool{}
	for _, object := range objects {
		if fit := object.fit(info); fit > 0 {
			covered[object.part] = true
			if best == nil || object.part == best.part && fit > best.fit(info) {
				best = object
			}
		}
	}
	if best == nil {
		return nil, f.noCode("the "+f.Format, objects, info)
	}
	for _, object := range objects {
		if object.Kind == device.HIP && info.Kind == device.HIP && !covered[object.part] {
			part := slices.DeleteFunc(slices.Clone(objects), func(o *Object) bool { return o.part != object.part })
			return nil, f.noCode("part of the "+f.Format, part, info)
		}
	}
	return best, nil
}

func (f *File) noCode(subject string, objects []*Object, info device.Info) error {
	wanted := info.Target()
	if info.Kind == device.CPU {
		wanted = string(device.CPU)
	}
	if len(objects) == 0 {
		return diag.New(diag.Job, "the %s holds no GPU code", f.Format)
	}
	hint := "build it for " + info.Arch + ", or give this device a module of its own under `variants`"
	if objects[0].Kind != info.Kind {
		hint = "give " + string(info.Kind) + " a module of its own under `variants`, or skip it with `requires`"
	}
	return diag.New(diag.Job, "%s has no code for %s; it holds %s", subject, wanted, strings.Join(targetsOf(objects), ", ")).
		WithHint("%s", hint)
}

// fit is 0 if the object cannot run on a device, and otherwise higher the closer it is.
func (o *Object) fit(info device.Info) int {
	switch {
	case o.Kind != info.Kind:
		return 0
	case o.Kind == device.HIP:
		return o.amdFit(info)
	}
	return o.nvidiaFit(info)
}

func (o *Object) amdFit(info device.Info) int {
	// A setting that either side leaves unstated matches both ways.
	opposite := strings.NewReplacer("+", "-", "-", "+")
	settings := strings.Split(o.Features, ":")[1:]
	if slices.ContainsFunc(settings, func(s string) bool { return strings.Contains(info.Features, opposite.Replace(s)) }) {
		return 0
	}
	const generic, exact = 1, 10
	switch o.Arch {
	case info.Arch:
		return exact + len(settings)
	case genericFor(info.Arch):
		return generic + len(settings)
	}
	return 0
}

func (o *Object) nvidiaFit(info device.Info) int {
	built, suffix := computeCapability(o.Arch)
	has, _ := computeCapability(info.Arch)
	sameFamily := built/10 == has/10
	if built > has || suffix == "a" && built != has || !sameFamily && (suffix == "f" || !o.PTX) {
		return 0
	}
	fit := 1 + 2*built + len(suffix)
	if !o.PTX {
		const needsNoCompiling = 10_000
		fit += needsNoCompiling
	}
	return fit
}

// computeCapability splits "sm_90a" into 90 and "a".
func computeCapability(arch string) (int, string) {
	digits := strings.TrimRight(arch, "af")
	number, _ := strconv.Atoi(strings.TrimPrefix(digits, "sm_"))
	return number, arch[len(digits):]
}
