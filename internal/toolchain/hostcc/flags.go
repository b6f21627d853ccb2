package hostcc

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// commonFlags serve the runtime too. Distributions turn on checks by default that do not expect stacks to be switched.
const commonFlags = "-std=c++17 -fPIC -pipe -fno-plt -fno-strict-aliasing -fno-stack-protector -U_FORTIFY_SOURCE -w"

func (b *build) compileFlags() []string {
	c, module := b.compiler, b.request.Module
	flags := slices.Concat(
		strings.Fields(commonFlags), processorFlags(),
		strings.Fields("-O2 -g1 -fwrapv -fsigned-char -fno-math-errno -fstack-clash-protection -fno-builtin-printf -fno-builtin-abort"),
		// A section for each function and variable shows what a kernel reaches.
		strings.Fields("-ffunction-sections -fdata-sections"),
		// A fault must happen where the source has it, and be the one that the source has.
		strings.Fields("-fno-delete-null-pointer-checks -fsanitize=integer-divide-by-zero,return -fno-sanitize-recover=integer-divide-by-zero"),
		c.either("-fno-gnu-unique -fno-extern-tls-init -fpermissive -Wno-narrowing -fmax-errors=20", "-Wno-c++11-narrowing -Wno-register -fdebug-default-version=4"),
		[]string{"-I", b.path("include"), "-DGPUJOB_WARP_SIZE=" + strconv.Itoa(b.request.Target.WarpSize)},
	)
	flags = append(flags, c.noLuckFlags()...)
	if module.NoFMA {
		// GCC's vectoriser fuses regardless.
		flags = append(flags, "-ffp-contract=off", "-fno-tree-slp-vectorize")
	} else {
		flags = append(flags, "-ffp-contract=fast")
	}
	if b.isLibrary() {
		flags = append(flags, "-fno-semantic-interposition", "-fvisibility-inlines-hidden")
	} else {
		flags = slices.Concat(flags, []string{"-fvisibility=hidden"}, c.either("-fwhole-program", ""))
	}
	for _, name := range platformMacros(module) {
		flags = append(flags, "-D"+name)
	}
	for _, folder := range module.Include {
		flags = append(flags, "-I", folder)
	}
	// The user's come before those that correctness rests on.
	flags = append(flags, b.options.compile...)
	if b.request.Sanitize {
		flags = append(flags, c.sanitizerFlags()...)
	}
	if b.followLanes {
		flags = append(flags, c.laneFlags()...)
	}
	return flags
}

// noLuckFlags give unset locals a pattern, and keep the overruns that the compiler could prove pointless or impossible.
func (c *compiler) noLuckFlags() []string {
	flags := c.either("-fno-lifetime-dse -fno-aggressive-loop-optimizations", "")
	if c.clang || c.major >= oldestPatternGCC {
		// These passes of GCC's take a local that only one branch sets for that branch's constant, pattern or not.
		flags = slices.Concat(flags, []string{"-ftrivial-auto-var-init=pattern"},
			c.either("-fno-ipa-reference-addressable -fno-tree-fre -fno-tree-pre -fno-code-hoisting -fno-tree-ccp", ""))
	}
	return flags
}

// sanitizerFlags report each access, and allow none that the source does not make.
func (c *compiler) sanitizerFlags() []string {
	return slices.Concat(
		strings.Fields("-O1 -DGPUJOB_SANITIZE -fsanitize=thread -fno-builtin-memcpy -fno-builtin-memmove -fno-builtin-memset"),
		// The checked arithmetic still wraps, but -fwrapv would turn its checks off.
		strings.Fields("-fno-wrapv -fsanitize=alignment,signed-integer-overflow"),
		c.either("-fsanitize=bounds -fexpensive-optimizations -fno-tree-loop-im -fno-tree-sink "+
			"--param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0",
			"-fsanitize=array-bounds -mllvm -tsan-distinguish-volatile -mllvm -tsan-instrument-read-before-write "+
				"-fno-sanitize-thread-func-entry-exit"),
	)
}

// laneFlags are for warp functions without masks, whose lanes are those that a GPU would have together. They keep one
// copy of each call, lay the code out in the source's order, and tell the runtime how far each lane has got.
func (c *compiler) laneFlags() []string {
	return c.either(
		"-fsanitize-coverage=trace-pc -fno-reorder-blocks -fno-reorder-blocks-and-partition -fno-thread-jumps -fno-tree-dominator-opts "+
			"-fno-tree-vrp -fno-tree-tail-merge -fno-crossjumping -fno-unswitch-loops -fno-split-loops -fno-split-paths -fno-optimize-sibling-calls",
		"-fsanitize-coverage=bb,no-prune,trace-pc -fconvergent-functions -mllvm -inline-threshold=100000 "+
			"-mllvm -disable-block-placement -mllvm -disable-branch-fold "+
			"-Xclang -disable-lifetime-markers") // the end of a loop's variable would put what follows the loop before its body
}

func (b *build) linkFlags() []string {
	wrapped := []string{"printf", "__assert_fail", "abort", "clock"}
	if b.request.Sanitize {
		wrapped = append(wrapped, "memcpy", "memmove", "memset")
	}
	// A library's host code may have thread-local variables of its own.
	if !b.isLibrary() {
		wrapped = append(wrapped, "__tls_get_addr")
	}
	return slices.Concat(
		[]string{"-shared", "-Wl,-z,defs,-Bsymbolic,--gc-sections,--as-needed,--wrap=" + strings.Join(wrapped, ",--wrap=")},
		b.options.link, []string{"-pthread"},
	)
}

const placementOption = "-Ttext-segment"

// placementFlags ask the loader to put a module far from all other memory, so that a wild index into a global faults.
// The code picks the place, so that two modules seldom want the same. If it is taken, the loader finds another.
func (b *build) placementFlags(o *object) []string {
	const first, spacing, places = 2 << 40, 4 << 30, 3 << 10
	if b.isLibrary() {
		return nil
	}
	return []string{fmt.Sprintf("-Wl,%s=%#x", placementOption, first+uint64(o.codeHash()%places)*spacing)}
}

// options is a module's own options, by where each goes.
type options struct{ compile, link []string }

// olderStandard returns what stands for -std=c++11 or c++14, and nil for any other option. The prelude needs C++17, so
// only the macros change: the source and the standard library then take the branches that they would.
func olderStandard(option string) []string {
	_, year, _ := strings.Cut(option, "++")
	version := map[string]string{"11": "201103L", "0x": "201103L", "14": "201402L", "1y": "201402L"}[year]
	if version == "" || !strings.HasPrefix(strings.TrimLeft(option, "-"), "std=") {
		return nil
	}
	flags := []string{"-U__cplusplus", "-D__cplusplus=" + version}
	for _, feature := range strings.Fields("deduction_guides inline_variables if_constexpr fold_expressions structured_bindings") {
		flags = append(flags, "-U__cpp_"+feature)
	}
	return flags
}

func sortOptions(words []string) options {
	var o options
	for n := 0; n < len(words); n++ {
		word := words[n]
		if slices.Contains([]string{"-L", "-l"}, word) && n+1 < len(words) {
			n++
			word += words[n]
		}
		switch prefix := word[:min(2, len(word))]; {
		case prefix == "-l" || prefix == "-L" || strings.HasPrefix(word, "-Wl,") || slices.Contains([]string{".a", ".o", ".so"}, filepath.Ext(word)):
			o.link = append(o.link, word)
		case olderStandard(word) != nil:
			o.compile = append(o.compile, olderStandard(word)...)
		case word == "-fopenmp":
			o.compile, o.link = append(o.compile, word), append(o.link, word)
		default:
			o.compile = append(o.compile, word)
		}
	}
	return o
}
