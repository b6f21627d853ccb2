package kernelsource

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// feature is something that a kernel can use and gpujob cannot run. The zero value is none.
type feature struct {
	name string
	code result.Code
}

var (
	textures           = feature{"textures", result.CodeUsesTextures}
	surfaces           = feature{"surfaces", result.CodeUsesSurfaces}
	gridSync           = feature{"grid-wide sync", result.CodeUsesGridSync}
	dynamicParallelism = feature{"dynamic parallelism", result.CodeUsesDynamicParallelism}
	nvidiaAssembly     = feature{"NVIDIA's inline assembly", result.CodeUsesForeignAssembly}
	amdAssembly        = feature{"AMD's inline assembly", result.CodeUsesForeignAssembly}
)

// unsupportedIn returns an error for the first feature in part of d that cannot run.
func (g *program) unsupportedIn(d *declaration, part span) *diag.Error {
	s := d.in
	for at := part.lo; at < part.hi; at++ {
		used, where := g.featureAt(d, at), "under gpujob"
		if used == (feature{}) {
			continue
		}
		if used.code == result.CodeUsesForeignAssembly {
			where = "on " + string(cmp.Or(g.platform.Kind, device.CPU))
		}
		user := "a declaration"
		if d.name() != "" {
			user = d.qualified(d.name())
		}
		return diag.At(s.tokens[at].pos(), "%s cannot run %s: %s uses %s", used.name, where, user, s.text(at)).WithCode(used.code)
	}
	return nil
}

func (g *program) featureAt(d *declaration, at int) feature {
	s := d.in
	text, next := s.text(at), s.text(at+1)
	switch {
	case text == "<<<" && s.text(at-1) != operatorName, text == "hipLaunchKernelGGL", text == "cudaLaunchDevice":
		return dynamicParallelism
	case !s.isWord(at):
	case text == "asm" || text == "__asm__" || text == "__asm":
		return g.foreignAssembly(s, at)
	case text == "sync" && next == "(" && (s.isGrid(d, at-2) || s.isGrid(d, s.endOfPath(at+2))),
		text == "this_multi_grid":
		return gridSync
	case len(g.byName[text]) > 0 || s.text(at-1) == "." || s.text(at-1) == "->":
	case strings.HasSuffix(text, "TextureObject_t"), (next == "(" || next == "<") && isImageAccess(text, "tex"):
		return textures
	case strings.HasSuffix(text, "SurfaceObject_t"), (next == "(" || next == "<") && isImageAccess(text, "surf"):
		return surfaces
	}
	return feature{}
}

func (r *search) usesMatrixCores() bool {
	for m := range r.mentioned {
		if m.name == "wmma" || strings.HasPrefix(m.name, "__builtin_amdgcn_mfma") || strings.HasPrefix(m.name, "__builtin_amdgcn_wmma") {
			return true
		}
	}
	return false
}

func isImageAccess(name, prefix string) bool {
	rest, ok := strings.CutPrefix(name, prefix)
	return ok && (strings.HasPrefix(rest, "Cubemap") || len(rest) >= 2 && isDigit(rest[0]) && rest[1] == 'D')
}

// endOfPath returns the index of the last name in the `a::b::c` that begins at n.
func (s *stream) endOfPath(n int) int {
	for s.text(n+1) == "::" {
		n += 2
	}
	return n
}

// isGrid reports whether the expression that ends, or is called, at n is the group of the whole grid.
func (s *stream) isGrid(d *declaration, n int) bool {
	if s.text(n) == "this_grid" || s.text(n) == ")" && s.text(n-2) == "this_grid" {
		return true
	}
	if !s.isName(n) || s.text(n+1) != "." && s.text(n+1) != ")" {
		return false
	}
	for at := n - 1; at > d.lo; at-- { // the nearest declaration of that name decides
		if s.text(at) != s.text(n) || !s.isWord(at-1) && s.text(at-1) != "&" {
			continue
		}
		if s.text(at-1) == "grid_group" || s.text(at-2) == "grid_group" && s.text(at-1) == "&" {
			return true
		}
		return s.text(s.endOfPath(at+2)) == "this_grid"
	}
	return false
}

var (
	amdInstruction = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[\s";]|\\[nt])(v|s|ds|buffer|global|flat|scratch|image)_[a-z]`)
	})
	ptxInstruction = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(^|[\s";{]|\\[nt])([a-z][a-z0-9]+\.[a-zL][a-z0-9]|(trap|exit|brkpt)\s*;)`)
	})
)

// foreignAssembly returns the vendor of the asm statement at n, unless that is the platform's or nobody's.
func (g *program) foreignAssembly(s *stream, n int) feature {
	for s.isWord(n) {
		n++
	}
	if s.text(n) != "(" {
		return feature{}
	}
	tokens := s.tokens[n:s.after(n)]
	if end := slices.IndexFunc(tokens, func(t token) bool { return t.text == ":" || t.text == "::" }); end >= 0 {
		tokens = tokens[:end]
	}
	switch code := spell(tokens); {
	case amdInstruction().MatchString(code):
		if g.platform.Kind != device.HIP {
			return amdAssembly
		}
	case ptxInstruction().MatchString(code) && g.platform.Kind != device.CUDA:
		return nvidiaAssembly
	}
	return feature{}
}
