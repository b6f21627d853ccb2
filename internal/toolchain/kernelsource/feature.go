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
	mipmaps            = feature{"mipmaps", result.CodeUsesTextures}
	cubeMaps           = feature{"cube maps", result.CodeUsesTextures}
	cubeSurfaces       = feature{"cube maps", result.CodeUsesSurfaces}
	multiGridSync      = feature{"sync across devices", result.CodeUsesGridSync}
	dynamicParallelism = feature{"dynamic parallelism", result.CodeUsesDynamicParallelism}
	nvidiaAssembly     = feature{"NVIDIA's inline assembly", result.CodeUsesForeignAssembly}
	amdAssembly        = feature{"AMD's inline assembly", result.CodeUsesForeignAssembly}
)

// unsupportedIn returns an error for the first feature in part of d that cannot run.
func (g *program) unsupportedIn(d *declaration, part span) *diag.Error {
	s := d.in
	for at := part.lo; at < part.hi; at++ {
		used, where := g.featureAt(d, at), "under gpujob"
		switch {
		case used == feature{} || used == dynamicParallelism && g.module.Relocatable:
			continue
		case used == dynamicParallelism && g.platform.Kind == device.CUDA:
			where = "without nvcc and `requires: {features: [dynamic_parallelism]}`"
		case used == dynamicParallelism || used.code == result.CodeUsesForeignAssembly:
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
	case text == "this_multi_grid":
		return multiGridSync
	case len(g.byName[text]) > 0 || s.text(at-1) == "." || s.text(at-1) == "->" || next != "(" && next != "<":
	case strings.HasPrefix(text, "texCubemap"):
		return cubeMaps
	case strings.HasPrefix(text, "surfCubemap"):
		return cubeSurfaces
	case strings.HasPrefix(text, "tex") && mipmapRead().MatchString(text):
		return mipmaps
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

var (
	mipmapRead     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^tex[123]D(Layered)?(Lod|Grad)$`) })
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
