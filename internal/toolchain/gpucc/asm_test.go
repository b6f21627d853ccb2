package gpucc_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
	"github.com/gpujob/gpujob/internal/toolchain"
)

// fiveAssembly stores 5, and names no target.
const fiveAssembly = `.text
.globl five
.p2align 8
.type five,@function
five:
  s_load_dwordx2 s[0:1], s[0:1], 0
  v_mov_b32 v0, 0
  v_mov_b32 v1, 5
  s_waitcnt lgkmcnt(0)
  global_store_dword v0, v1, s[0:1]
  s_endpgm
.rodata
.p2align 6
.amdhsa_kernel five
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_next_free_vgpr 2
  .amdhsa_next_free_sgpr 2
  .amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdgpu_metadata
amdhsa.version: [1, 1]
amdhsa.kernels:
  - {.name: five, .symbol: five.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8, .group_segment_fixed_size: 0,
     .private_segment_fixed_size: 0, .wavefront_size: 64, .sgpr_count: 2, .vgpr_count: 2, .max_flat_workgroup_size: 256,
     .args: [{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}]}
.end_amdgpu_metadata
`

func fromAssembly(t *testing.T, text string, kernels ...string) plan.Module {
	return fromFile(plan.Asm, testenv.Write(t, t.TempDir(), "k.s", text), kernels...)
}

func TestHandwrittenAssembly(t *testing.T) {
	image := amd().mustBuild(t, fromAssembly(t, "\ufeff"+strings.ReplaceAll(fiveAssembly, "\n", "\r\n"), "five")).Image
	if p := image.Kernels["five"].Params; len(p) != 1 || p[0].Size != 8 || !strings.HasPrefix(image.Compiler, "comgr") {
		t.Errorf("got %+v from %s", p, image.Compiler)
	}
	for text, want := range map[string][]string{
		strings.Replace(fiveAssembly, "v_mov_b32 v1", "v_move v1", 1):       {"k.s:8:3: ", "invalid instruction"},
		strings.ReplaceAll(fiveAssembly, "five", "fives"):                   {`did you mean "fives"?`},
		".amdgcn_target \"amdgcn-amd-amdhsa--gfx1030\"\n" + fiveAssembly:    {"k.s:1:36: ", "for gfx1030, and the device is gfx90a"},
		".include \"macros.s\"\n" + fiveAssembly:                            {"k.s:1:1: ", "one file"},
		strings.Replace(fiveAssembly, "s_endpgm", "s_branch nowhere_to", 1): {"k.s:11:", "nowhere_to"},
		".version 8.0\n.target sm_90\n":                                     {"k.s:2:9: ", "PTX"},
		"\x7fELF\x02\x01\x00":                                               {"not text"},
		"":                                                                  {"is empty"},
	} {
		_, err := amd().build(t, fromAssembly(t, text, "five"))
		wantError(t, err, want...)
	}
}

func TestEmittedAssemblyLoadsAgain(t *testing.T) {
	module := fromCode("__device__ float scale = 2;\ntemplate <class T> __global__ void wave(T* x) { x[threadIdx.x] = scale * sinf(*x); }", "wave<float>")
	each(t, func(t *testing.T, r rig) {
		text := string(r.mustEmit(t, module, "asm"))
		if regexp.MustCompile(`\.amdgcn_target.*:`).MatchString(text) {
			t.Fatalf("the assembly is for certain settings:\n%s", text)
		}
		assembly := fromAssembly(t, text, "wave<float>")
		assembly.Globals = names("scale")
		r.arch = "gfx90a:sramecc+:xnack-"
		if image := r.mustBuild(t, assembly).Image; image.Kernels["wave<float>"].Params[0].CType != "float*" || image.Globals["scale"].Bytes != 4 {
			t.Errorf("got %+v and %+v", image.Kernels, image.Globals)
		}

		text = string(r.mustEmit(t, module, "asm"))
		r.arch = "gfx90a:xnack+"
		_, err := r.build(t, fromAssembly(t, text, "wave<float>"))
		wantError(t, err, "xnack-")
	}, amd(), offline(amd()))
}

func TestAssemblyIsOnlyForAMD(t *testing.T) {
	tools := toolchain.New(toolchain.Options{})
	defer tools.Close()
	for _, arch := range []string{"sm_90", "cpu"} {
		target, err := device.Assumed(arch)
		testenv.Must(t, err)
		_, err = tools.Build(new(fromAssembly(t, fiveAssembly, "five")), target)
		wantError(t, err, "job.yaml:100:5: ", "AMD's assembly")
	}
}
