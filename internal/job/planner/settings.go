package planner

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
)

// identify works out what must be known of a job before any device is.
func (r *Reader) identify() {
	r.family = r.input.Name
	everywhere := func(n *node) (string, bool) {
		uses := r.deviceUses
		text, ok := r.Text(n)
		if ok && r.deviceUses > uses {
			r.Fail(n.Pos(), "a job's name and tags cannot depend on the device")
			return n.Text, true
		}
		return text, ok
	}
	if name, ok := everywhere(r.root.Get("name")); ok {
		r.family = name
	}
	r.job.Name = r.family + r.input.Combination
	for _, item := range r.root.Get("tags").Elements() {
		if tag, ok := everywhere(item); ok {
			r.tags = append(r.tags, tag)
		}
	}
}

func (r *Reader) settings() {
	if seed, ok := r.constant(r.root.Get("seed"), "`seed`"); ok {
		r.job.HasSeed = true
		whole, isWhole := seed.Whole()
		switch {
		case seed.Kind == dtype.U64:
			r.job.Seed = seed.Bits
		case isWhole && whole >= 0:
			r.job.Seed = uint64(whole)
		default:
			r.Fail(r.root.Get("seed").Pos(), "`seed` must be a whole number, 0 or more, not %s", seed)
		}
	}
	r.job.Timeout = r.duration(r.root.Find("timeout"))
	if reason := r.forDevice(r.root.Get("known_failure")); r.Is(reason, yamldoc.Scalar) {
		if _, isFlag := flagWords[strings.ToLower(reason.Text)]; isFlag || strings.TrimSpace(reason.Text) == "" {
			r.Fail(reason.Pos(), "`known_failure` takes the reason why the job fails").Hint("say what is wrong, or remove the key")
		}
		r.job.KnownFailure = reason.Text
	}
}

// skipReason says why the job is not for this device, or is empty.
func (r *Reader) skipReason() string {
	requires := r.root.Get("requires")
	unmet := r.unmetDevice(requires.Get("device"))
	uses, mistakes := r.deviceUses, len(r.mistakes)
	dropped, ok := r.constant(r.input.Exclude, "`exclude`")
	if len(r.mistakes) > mistakes && r.comparesText() {
		r.mistakes[mistakes].Hint = "formulas have only numbers: test sizeof(T), or give the text a number of its own, as in {T: half, HALF: 1}"
	}
	isDropped := ok && dropped.IsTrue()
	r.excluded = isDropped && r.deviceUses == uses
	if unmet != "" && !r.excluded {
		r.mistakes = r.mistakes[:mistakes] // the formula need make no sense on this device
		return unmet
	}
	if isDropped {
		return "the matrix excludes it: " + r.input.Exclude.Text
	}
	if lanes, ok := r.WholeConstant(requires.Get("warp_size"), "`warp_size`", 0); ok {
		r.job.WarpSize = int(lanes)
		if lanes != 32 && lanes != 64 {
			r.Fail(requires.Get("warp_size").Pos(), "`warp_size` must be 32 or 64, not %d", lanes)
		} else if r.device().WarpSize != r.job.WarpSize && !r.standIn {
			return fmt.Sprintf("requires warps of %d, and the device's have %d", lanes, r.target.WarpSize)
		}
	}
	if r.required = r.readPeers(requires.Get("devices"), r.features(requires.Get("features"))); r.required != 0 && r.required&^r.device().Has != 0 && !r.standIn {
		lacker := r.target.Arch
		if r.target.Kind == device.CPU {
			lacker = string(device.CPU)
		}
		return fmt.Sprintf("requires %s, which %s lacks", r.required&^r.target.Has, lacker)
	}
	if least, ok := r.memory(requires.Get("memory")); ok && least > r.device().Memory && !r.standIn {
		return fmt.Sprintf("requires %s of memory, and the device has %s", humanize.IBytes(uint64(least)), humanize.IBytes(uint64(r.target.Memory)))
	}
	return ""
}

func (r *Reader) features(list *node) (all device.Feature) {
	var names []string
	for _, named := range device.FeatureNames {
		names = append(names, named.Name)
	}
	for _, item := range list.Elements() {
		if name, ok := r.Choice(yamldoc.Entry{Key: &node{Text: "features"}, Value: item}, names...); ok {
			all |= device.FeatureNames[slices.Index(names, name)].Feature
		}
	}
	return all
}

// comparesText reports whether `exclude` uses a param that is not a number.
func (r *Reader) comparesText() bool {
	e := r.parse(r.input.Exclude)
	return e != nil && contains(e, func(part *formula.Expr) bool {
		used := r.params[part.Text]
		return used != nil && used.value != nil && !used.value.isNumber
	})
}

func (r *Reader) unmetDevice(patterns *node) string {
	var wanted []string
	met := false
	for _, item := range patterns.Elements() {
		pattern, matches := r.matches(item)
		wanted, met = append(wanted, pattern), met || matches || pattern == ""
	}
	if len(wanted) == 0 || met {
		return ""
	}
	return fmt.Sprintf("requires device %s, and this is %s (%s)", strings.Join(wanted, " or "), r.target.Kind, r.target.Arch)
}

// memory reads a size with its unit, or a formula for the bytes.
func (r *Reader) memory(n *node) (int64, bool) {
	text, ok := r.Text(n)
	if !ok {
		return 0, false
	}
	if size, ok := parseSize(text); ok {
		return int64(min(size, 1<<62)), true
	}
	if number, unit := splitUnit(text); unit != "" && !math.IsNaN(number) {
		r.Fail(n.Pos(), "`memory` must be a size such as 8GiB or 500MB, not %q", text)
		return 0, false
	}
	return r.WholeConstant(n, "`memory`", 0)
}
