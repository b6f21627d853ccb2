package main

import (
	"regexp"
	"slices"
)

// exclusion is a family of names that gpujob does not carry to other devices.
type exclusion struct {
	reason string
	names  *regexp.Regexp
}

func exclude(reason, names string) exclusion {
	return exclusion{reason, regexp.MustCompile(`^(?:` + names + `)$`)}
}

var exclusions = []exclusion{
	exclude("textures and surfaces", `(tex|surf)(1D|2D|3D|Cubemap).*`),
	exclude("4- and 6-bit floats, and scaled conversions", `__amd_.*|__(nv|hip)_cvt_.*(fp4|fp6|e8m0).*`),
	exclude("the runtime's calls from a kernel", `_*cuda[A-Z].*`),
	exclude("asynchronous copies and their barriers", `__(pipeline|mbarrier)_\w+`),
	exclude("clusters of blocks", `__(cluster.*|threadfence_cluster)`),
	exclude("address spaces", `__cvta_\w+|__is[A-Z]\w+|__(to_local|local_to_generic)|__nv_associate_access_property`),
	exclude("one vendor's hardware: named barriers, counters, unit numbers and DPP",
		`__(barrier_sync\w*|named_sync|pm[0-3]|prof_trigger|smid|hip_move_dpp_N)`),
	exclude("older spellings of a function that gpujob has", `all|any|ballot|d(add|sub|mul)|double2u?(int|ll)|(u?(int|ll)|float)2double|`+
		`__[a-z0-9]+Atomic[A-Z]\w+|__hip_hc_\w+|hc_\w+`),
	exclude("the insides of the vendors' headers and of C libraries", `__(ockl|ocml|llvm|internal|nvvm|libcpp|hip_get|float_simpl)_\w+|\w+_(impl|internal)|`+
		`__hip([A-Z]\w+|_readfirstlane)|__nv_(aligned_device_malloc|memcpy_async_\w+)|__(make_mantissa|assert)\w*|\w*get_dynamicgroupbaseptr|`+
		`__(is(finite|inf|nan)|finite|signbit)[dfl]?|_[A-Za-z]\w*|get_native_vector|make_vector_type|`+
		`__(barrier|work_group_barrier|clamp_01|reduce_op_sync|static_assert_equal_size|suppress_unused_warning)`),
}

// sortOut parts the names that every target should have from the others, which it lists by reason.
func sortOut(names []string) (wanted []string, excused map[string][]string) {
	excused = map[string][]string{}
	for _, name := range names {
		if n := slices.IndexFunc(exclusions, func(e exclusion) bool { return e.names.MatchString(name) }); n >= 0 {
			excused[exclusions[n].reason] = append(excused[exclusions[n].reason], name)
		} else {
			wanted = append(wanted, name)
		}
	}
	return wanted, excused
}
