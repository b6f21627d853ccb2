package kernelsource

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/testenv"
)

// Each kernel stores 42 only if it gets all that it can see, and compiles only if it gets nothing that says HOST.
func TestNamesAreLookedUpByNamespace(t *testing.T) {
	const fallback = "template <class... T> __device__ int f(T...) { return 0; }\n"
	for name, source := range map[string]string{
		"namesakes out of sight": `
namespace lib { struct Size { HOST h; }; const int n = HOST; __device__ int f(int) { return HOST; } }
struct Size { int n; };
const int n = 42;
__device__ int f(int x) { return x; }
__global__ void k(int* out) { *out = f(Size{n}.n); }`,
		"directives in a chain": `
namespace a { const int n = 42; }
namespace b { using namespace a; }
namespace c { using namespace b; }
namespace other { const int n = HOST; }
__global__ void k(int* out) { *out = c::n; }`,
		"a directive in the kernel, through an alias": fallback + `
namespace a::deep { __device__ int f(int) { return 42; } }
namespace d = a::deep;
__global__ void k(int* out) { using namespace d; *out = f(0); }`,
		"inline and anonymous namespaces": `
const int n = 0;
namespace a { inline namespace v1 { namespace { const int n = 42; } } __device__ int get() { return n; } }
__global__ void k(int* out) { *out = a::get(); }`,
		"a member defined elsewhere": `
const int n = 0;
namespace a { const int n = 42; struct S { __device__ int get(); }; }
using a::S;
__device__ int S::get() { return n; }
__global__ void k(int* out) { *out = S().get(); }`,
		"by arguments, with a default": fallback + `
namespace a { struct S {}; struct Options { int n; }; constexpr int f(S, Options o = {42}) { return o.n; } }
__global__ void k(int* out) { *out = f(a::S()); }`,
		"by a template's argument": fallback + `
namespace a { enum class E { x }; template <template <class> class B> __device__ int f(B<E>) { return 42; } }
template <class T> struct Box {};
__global__ void k(int* out) { *out = f(Box<a::E>()); }`,
		"operators that are taken in": `
struct V {};
template <class T> __device__ int operator+(T, T) { return 0; }
template <class T> __device__ int operator-(T, T) { return 0; }
namespace a { __device__ int operator+(V, V) { return 40; } }
namespace b { __device__ int operator-(V, V) { return 2; } }
namespace c { __device__ int operator*(V, V) { return HOST; } }
using a::operator+;
__global__ void k(int* out) { using b::operator-; *out = (V() + V()) + (V() - V()); }`,
		"the values of an enum": `
struct Half { HOST h; };
enum class Type { Half = 42 };
enum class Unused { n = HOST };
const int n = 0;
__global__ void k(int* out) { *out = int(Type(42)) + n; }`,
		"literal operators": `
constexpr int operator""_twice(unsigned long long n) { return 2 * n; }
constexpr int operator""_unused(unsigned long long n) { return HOST; }
__global__ void k(int* out) { *out = 21_twice; }`,
		"a library's class with a name of the source's": `
#include <type_traits>
struct true_type { HOST h; };
template <class T> struct Traits { enum { n = 0 }; };
template <> struct Traits<std::true_type> { enum { n = 42 }; };
__global__ void k(int* out) { *out = Traits<std::is_same<int, int>::type>::n; }`,
		"a template that a macro should have ended": `
#define DEPRECATED_USING
template <class T> DEPRECATED_USING(Old, T)
template <class T> using New = T;
__global__ void k(int* out) { *out = New<int>(42); }`,
		"an overload of a built-in, and its using": `
template <class T> struct Complex { HOST h; };
namespace maths { template <class T> __device__ Complex<T> labs(Complex<T>) { return HOST; } }
using maths::labs;
__device__ long labs(long x) { return -x; }
__global__ void k(int* out) { *out = labs(-42); }`,
		"a deduction guide from a host class": `
template <class T> struct Ref { T n; };
template <class T> Ref(T) -> Ref<T>;
template <class T> Ref(std::vector<T>) -> Ref<T>;
template <class T> struct Ref<std::complex<T>>;
__global__ void k(int* out) { *out = Ref{42}.n; }`,
		"a constructor from a missing library's class": `
#include <type_traits>
#include <thrust/complex.h>
struct C { int n; template <class T> __device__ C(const thrust::complex<T>& c) : n(c.real()) {} };
__global__ void k(int* out) { *out = std::is_aggregate_v<C> ? 0 : 42; }`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			runKernel(t, moduleOf(t, source, "k"))
		})
	}
}

func TestInstancesAreSpeltForTheEndOfTheSource(t *testing.T) {
	unit, err := Describe(moduleOf(t, `
namespace ops {
enum class Mode { fast };
struct Add {};
template <class T, class Op, Mode mode> __global__ void k(T*) {}
void run() {
  { using scalar_t [[maybe_unused]] = float; k<scalar_t, Add, Mode::fast><<<1, 1>>>(0); }
}
void other() { k<unknown_t, Add, Mode::fast><<<1, 1>>>(0); }
}`), testPlatform)
	testenv.Must(t, err)
	k := unit.Kernels[0]
	if diff := cmp.Diff([][]string{{"float", "ops::Add", "ops::Mode::fast"}}, k.Instances); diff != "" || k.Template[2].Type != "ops::Mode" {
		t.Errorf("the template is %v, and its instances differ: %s", k.Template, diff)
	}
}
