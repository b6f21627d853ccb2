package toolchain

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
)

// smallTorch has the shape of PyTorch's headers: number types for devices, among much that only a host can compile.
var smallTorch = map[string]string{
	"c10/macros/Macros.h": `#pragma once
#include <c10/macros/absent_cmake_macros.h>
#if defined(__CUDACC__) || defined(__HIPCC__)
#define C10_HOST_DEVICE __host__ __device__
#else
#define C10_HOST_DEVICE
#endif
namespace c10 {}
namespace at { using namespace c10; }`,
	"c10/util/Narrow.h": `#if !defined(TORCH_STABLE_ONLY)
#pragma once
#include <c10/macros/Macros.h>
#include <complex>
#include <limits>
#include <ostream>
#include <stdexcept>
#include <string>
#include <thrust/complex.h>
#include <type_traits>
namespace c10 {
template <class... A> std::string str(const A&...) { return {}; }
template <class... A> auto message(const A&... parts) { return ::c10::str(parts...); }
struct Narrow {
  short bits;
  Narrow() = default;
  C10_HOST_DEVICE constexpr Narrow(float x) : bits(x * SCALE) {}
  template <class T> C10_HOST_DEVICE explicit Narrow(const thrust::complex<T>& z) : Narrow(z.real()) {}
  template <class T> constexpr explicit Narrow(const std::complex<T>& z) : Narrow(z.real()) {}
  constexpr short operator[](int n) const { return n == 0 ? bits : throw std::out_of_range(message(n)); }
  C10_HOST_DEVICE operator float() const { return bits / float(SCALE); }
};
C10_HOST_DEVICE inline Narrow operator*(Narrow a, Narrow b) { return float(a) * float(b); }
inline std::ostream& operator<<(std::ostream& out, Narrow x) { return out << float(x); }
template <class T> struct Complex { T re, im; };
template <class T> C10_HOST_DEVICE T twice(T x) { return x + x; }
template <> C10_HOST_DEVICE inline Narrow twice(Narrow x) { return thrust::abs(thrust::complex<float>(x, x)); }
}
namespace torch::headeronly { using c10::Narrow; using c10::operator*; using c10::operator<<; }
namespace std {
template <> class numeric_limits<c10::Narrow> { public: static constexpr c10::Narrow max() { return 100; } };
template <> struct hash<c10::Narrow> { size_t operator()(c10::Narrow x) const { return hash<short>()(x.bits); } };
template <class T> C10_HOST_DEVICE T abs(c10::Complex<T> z) { return thrust::abs(thrust::complex<T>(z.re, z.im)); }
}
#else
#error not for the stable interface
#endif`,
	"c10/util/Half.h": `#include <c10/macros/Macros.h>
namespace c10 {

struct alignas(2) Half { unsigned short x; };
#ifdef __CUDA_ARCH__
inline __device__ Half __ldg(const Half* p) { return *p; }
#endif
}`,
	"ATen/ops/scale.h": "#error an operator's header was read",
	"torch/csrc/api/include/torch/all.h": `#pragma once
#include <ATen/ops/scale.h>
#include <c10/util/Narrow.h>
#include <string>
#include <vector>
namespace at { struct Tensor { std::vector<long> sizes; }; struct Size { std::string text; }; }
namespace torch { using namespace at; }`,
	"torch/extension.h": "#pragma once\n#include <torch/all.h>\n#include <pybind11/absent.h>",
}

const extension = `#include <torch/extension.h>
using Size = int;
template <class T> __global__ void k(T* x, Size n) { x[n] = x[n] * std::numeric_limits<T>::max(); x[0] = std::abs(c10::twice(float(x[1]))); }
void scale(torch::Tensor x) { k<at::Narrow><<<1, 1>>>(nullptr, x.sizes[0]); }
PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) { m.def("scale", &scale); }
`

// installTorch writes a package that cannot be imported, with its headers in a folder of their own.
func (p *project) installTorch(packages, include, scale string) {
	p.write(filepath.Join(packages, "torch/__init__.py"), "raise SystemExit(1)")
	for name, text := range smallTorch {
		p.write(filepath.Join(include, name), strings.ReplaceAll(text, "SCALE", scale))
	}
}

// newExtension returns a project whose Python finds the packages in a folder, and notes each start in the file `asked`.
func newExtension(t *testing.T, packages string) *project {
	python, err := exec.LookPath("python3")
	testenv.Need(t, err)
	p := newProject(t)
	p.write("python", "#!/bin/sh\necho >> asked\nexec "+python+` -S "$@"`)
	p.must(os.Chmod("python", 0o700))
	t.Setenv("GPUJOB_PYTHON", "./python")
	t.Setenv("PYTHONPATH", packages)
	p.write("k.hip", extension)
	p.module.Kernels = []plan.Name{at("k<torch::Narrow>", 9)}
	return p
}

func TestAnExtensionBuildsWithTheRunTimeCompilers(t *testing.T) {
	for _, arch := range []string{"cpu", "gfx90a", "sm_90"} {
		t.Run(arch, func(t *testing.T) {
			p := newExtension(t, "site")
			p.installTorch("site", "site/torch/include", "16")
			p.module.Runtime = true
			tools, _ := p.withCompiler(arch)
			image, err := tools.Build(p.module, p.target)
			p.must(err)
			if image.Kernels["k<torch::Narrow>"] == nil || len(image.MissingHeaders) > 0 {
				t.Errorf("got %v, without %v", image.Kernels, image.MissingHeaders)
			}
		})
	}
}

func TestASpecialisationThatNeedsThrustIsNotReplacedByItsTemplate(t *testing.T) {
	p := newExtension(t, "site")
	p.installTorch("site", "site/torch/include", "16")
	p.write("k.hip", "#include <torch/all.h>\ntemplate <class T> __global__ void k(T* x) { *x = c10::twice(*x); }")
	tools, _ := p.withCompiler("cpu")
	_, err := tools.Build(p.module, p.target)
	testenv.WantJobError(t, err, "twice")
}

func TestTorchsHalfLoadsThroughTheCacheOnEveryDevice(t *testing.T) {
	for _, arch := range []string{"cpu", "gfx90a", "sm_90"} {
		t.Run(arch, func(t *testing.T) {
			p := newExtension(t, "site")
			p.installTorch("site", "site/torch/include", "16")
			p.write("k.hip", "#include <c10/util/Half.h>\ntemplate <class T> __global__ void k(T* x) { x[0] = __ldg(x + 1); }")
			p.module.Kernels, p.module.Runtime = []plan.Name{at("k<c10::Half>", 9)}, true
			tools, _ := p.withCompiler(arch)
			_, err := tools.Build(p.module, p.target)
			p.must(err)
		})
	}
}

func TestTheCacheFollowsPythonToAnotherTorch(t *testing.T) {
	const conda = "env/lib/python3.13/site-packages"
	p := newExtension(t, "site")
	p.installTorch("site", "site/torch/include", "16")
	p.installTorch(conda, "env/include", "32")
	for _, run := range []struct {
		packages, want string
		compiled       bool
	}{{"site", "x * 16", compiles}, {"site", "x * 16", hits}, {conda, "x * 32", compiles}, {"site", "x * 16", hits}} {
		t.Setenv("PYTHONPATH", run.packages)
		if code := string(p.build(p.process(), run.compiled).Code); !strings.Contains(code, run.want) {
			t.Errorf("with %s, there is no %q in\n%s", run.packages, run.want, code)
		}
	}
}

func TestPythonIsAskedOnlyForHeadersThatAreNowhereElse(t *testing.T) {
	p := newExtension(t, "site")
	p.installTorch("site", "second", "8")
	for _, source := range []string{extension, "template <class T> __global__ void k(T*) {}"} {
		p.write("k.hip", source)
		for _, compiled := range []bool{compiles, hits} {
			if missing := p.build(p.process(), compiled).MissingHeaders; len(missing) > 0 {
				t.Errorf("these are missing: %v", missing)
			}
		}
	}
	if _, err := os.Stat("asked"); err == nil {
		t.Error("Python was asked")
	}
}

func TestAPythonWithoutTorchIsNamedInTheHint(t *testing.T) {
	p := newExtension(t, "site")
	tools, _ := p.withCompiler("cpu")
	_, err := tools.Build(p.module, p.target)
	testenv.WantJobError(t, err, "torch/extension.h", "GPUJOB_PYTHON")
}

func TestASourceThatRefusesTheDefaultStandardGetsTheNext(t *testing.T) {
	p := newProject(t)
	p.write("k.hip", "#if __cplusplus < 202002L\n#error too old\n#endif\n"+
		"template <class T> concept Any = true;\nstatic_assert(Any<int>);\n__global__ void k(int* x) { *x = Any<int>; }")
	tools, _ := p.withCompiler("cpu")
	_, err := tools.Build(p.module, p.target)
	p.must(err)
	p.module.Options = []string{"-std=c++17"}
	_, err = tools.Build(p.module, p.target)
	testenv.WantJobError(t, err, "concept")
}
