package kernelsource

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
)

// meanings are programs whose kernel stores 42 only if extraction keeps its meaning. HOST stands for something that
// does not compile, and so must be left out.
var meanings = []struct{ name, kernel, source string }{
	{"host code all round", "", `
#include <iostream>
#include <vector>
#include <cstdint>
#include "absent.h"
using namespace std;
using namespace std::chrono;
namespace fs = std::filesystem;
using namespace fs;
using std::vector;
static const std::string banner = "k {" R"x(")}" /*)x";
const char brace = '}';
constexpr long big = 1'000'000;
struct Timer { std::vector<int> laps; void print() const { HOST; } };
template <class T> vector<T> run(vector<T> in) try { k<<<1, 1>>>(HOST); } catch (...) { HOST; }
REGISTER_TEST(one, two)
__global__ void k(int* out) { int banner = 42, run = 0; *out = banner + run + big - 1000000; }
TEST(suite, name) { HOST; }
int main() {
#pragma omp parallel for
  HOST;
}`},
	{"overloads and specialisations", "", `
template <class T> __device__ int f(T) { return 0; }
template <> __device__ int f<short>(short) { return 10; }
__device__ int f(long) { return 20; }
template <class T> struct Traits { static constexpr int n = 0; };
template <class T> struct Traits<T*> { static constexpr int n = 12; };
struct Host { HOST member; };
template <> struct Traits<Host> { static constexpr int n = 1; };
template <> struct Traits<std::string> { static constexpr int n = 2; };
__global__ void k(int* out) { *out = f(short(1)) + f(1L) + Traits<int*>::n; }`},
	{"specialisations that only mention an unused type", "", `
#include <type_traits>
struct Unused { int x; };
typedef enum { low = 1 } Level;
template <int n> constexpr int by = 0;
template <> constexpr int by<low> = 10;
template <> constexpr int by<sizeof(Unused)> = 12;
template <class T, class = void> struct Other { enum { n = 0 }; };
template <class T> struct Other<T, std::enable_if_t<!std::is_same_v<T, Unused>>> { enum { n = 20 }; };
__global__ void k(int* out) { *out = by<1> + by<4> + Other<int>::n; }`},
	{"a header that a default chooses", "", `
#ifndef CHOICE
#define CHOICE "a.h"
#endif
#include CHOICE
__global__ void k(int* out) { *out = a + __LINE__; }
-- a.h
const int a = 36;`},
	{"host and device namesakes", "", `
int twice(int x) { return HOST; }
__device__ int twice(int x) { return 2 * x; }
__host__ int twice(double x) { return 0; }
__global__ void k(int* out) { *out = twice(21.0); }`},
	{"operators", "", `
struct V { int x; };
struct W { int x; __device__ W(V v) : x{v.x} {} };
struct Unused { HOST h; };
__device__ V operator+(V a, V b) { return {a.x + b.x}; }
__device__ int operator-(W a, W b) { return a.x - b.x; }
__device__ Unused operator*(const Unused& a, int) { return a; }
std::ostream& operator<<(std::ostream& o, V v) { return HOST; }
constexpr int operator""_n(unsigned long long n) { return n; }
__global__ void k(int* out) { *out = (V{40} + V{3_n}) - V{1}; }`},
	{"an operator for an unused template", "", `
template <class T> struct Pair { T a; constexpr Pair(T x) : a(x) {} HOST other; };
template <class T> constexpr bool operator==(const Pair<T>& p, const Pair<T>& q) { return p.a == q.a; }
template <class T> struct Box { T a; constexpr Box(T x) : a(x) {} };
template <class T> constexpr int operator*(Box<int> box, T*) { return box.a * 6; }
__global__ void k(int* out) { *out = operator*(7, out); }`},
	{"a mixed struct", "", `
template <class T> class Box {
 public:
  using List = std::vector<T>;
  typedef T value_type;
  enum { extra = 2 };
  Box(const List& l) : a(HOST), b{HOST} {}
  __host__ __device__ Box(T x);
  Box(const Box&) = default;
  ~Box() {}
  void print() const;
  __device__ T sum() const;
  __device__ explicit operator T() const { return sum(); }
  __device__ void unused() { HOST; }
  friend std::ostream& operator<<(std::ostream& o, const Box&) { return HOST; }
  static std::string name;
 private:
  T a, b : 8;
  union { T c; float d; };
};
template <class T> __host__ __device__ Box<T>::Box(T x) : a(x), b(extra), c(0) {}
template <class T> T Box<T>::sum() const { return a + b + c; }
template <class T> void Box<T>::print() const { HOST; }
template <class T> std::string Box<T>::name = HOST;
template class Box<HOST>;
__global__ void k(int* out) { *out = int(Box<int>(40)) + sizeof(Box<int>) - 12; }`},
	{"host functions in unevaluated operands", "", `
struct Has { int size() const { return 1; } };
template <class T> struct Sized {
  template <class U> static auto test(int) -> decltype(U().size(), char());
  template <class U> static long test(...);
  static constexpr bool value = sizeof(test<T>(0)) == 1;
};
static int table[40];
__global__ void k(int* out) { *out = sizeof(table) / sizeof(int) + 2 * Sized<Has>::value; }`},
	{"type traits see host members", "", `
#include <type_traits>
struct Copied { int n; Copied(const Copied& other) : n(HOST) {} };
struct Assigned { int n; Assigned& operator=(const Assigned&) { HOST; } };
struct Ended { int n; ~Ended() { HOST; } };
struct Made { int n; Made(const std::string& text) : n(HOST) {} Made(std::vector<int>) { HOST; } };
struct Printed { int n; virtual void print(std::ostream& out) { HOST; } };
struct Converted { operator int() const { return HOST; } };
static_assert(!std::is_trivially_copyable_v<Copied> && !std::is_trivially_copyable_v<Assigned>);
static_assert(!std::is_trivially_destructible_v<Ended> && !std::is_aggregate_v<Made> && !std::is_default_constructible_v<Made>);
__global__ void k(int* out) {
  *out = 25 + sizeof(Printed) + std::is_convertible_v<Converted, int> +
         std::is_trivially_copyable_v<Copied> + std::is_trivially_copyable_v<Assigned> +
         std::is_trivially_destructible_v<Ended> + std::is_aggregate_v<Made>;
}`},
	{"detection sees host functions whose bodies need the host", "", `
#include <type_traits>
typedef long Count;
struct Has { Count size() const { return std::string("four").size(); } };
bool operator==(Has, Has) { return HOST; }
template <class T> __device__ auto sized(T t, int) -> decltype(t.size(), 0) { return 40; }
template <class T> __device__ int sized(T, long) { return 0; }
template <class T> __device__ auto compared(T t, int) -> decltype(t == t, 0) { return 2; }
template <class T> __device__ int compared(T, long) { return 0; }
__global__ void k(int* out) { *out = sized(Has{}, 0) + compared(Has{}, 0); }`},
	{"host and device twins", "", `
struct A {
  int n;
  __host__ A() { HOST; }
  __device__ A() : n(42) {}
  __host__ int get() const { return HOST; }
  __device__ int get() const { return n; }
  int get(Unknown) const { return HOST; }
};
__global__ void k(int* out) { *out = A().get(); }`},
	{"using-declarations of what is left out", "", `
namespace a {
struct B { int v; };
inline std::ostream& operator<<(std::ostream& o, const B& b) { return HOST; }
__device__ int operator+(B x, int y) { return x.v + y; }
inline std::string name(B) { return HOST; }
}
namespace b { using a::B; using a::operator<<; using a::operator+; using a::name; }
namespace c { using b::operator<<; __device__ int name(int x) { return x; } }
using namespace c;
__global__ void k(int* out) { *out = b::operator+(b::B{40}, name(2)); }`},
	{"a private kernel", "Outer::Inner::k", `
class Outer {
  class Inner {
    static __global__ void k(int* out) { *out = answer; }
    static constexpr int answer = 42;
  };
};`},
	{"the host's branch of a shared function", "", `
inline int slow() { return 42; }
__host__ __device__ int answer() {
#ifdef __NO_SUCH_ARCH__
  return fast();
#else
  return slow();
#endif
}
__global__ void k(int* out) { *out = answer(); }`},
	{"a branch that only the compiler can decide", "", `
#include <climits>
__device__ int wide() { return 40; }
__device__ int narrow() { return 0; }
__device__ int pick(long) { return 0; }
__device__ int two() { return 2; }
#if INT_MAX > 32767
#define WIDTH wide
#define DEVICE __device__
__device__ int pick(int) { return two(); }
void hostOnly() { HOST; }
#else
#define WIDTH narrow
#define DEVICE
#endif
DEVICE int helper() { return WIDTH(); }
__global__ void k(int* out) { *out = helper() + pick(1); }`},
	{"a kernel in such a branch", "", `
#ifdef __GNUC__
#include "inner.h"
__global__ void k(int* out) { *out = inner() + __LINE__; }
#else
void other() { HOST; }
#endif
#include "inner.h"
-- inner.h
#pragma once
inline __device__ int inner() { return 38; }`},
	{"an unlikely branch spoils nothing", "", `
struct Log { std::vector<int> lines; };
__device__ int fancy() { asm("mov.u32 %0, %laneid;"); return HOST; }
#ifdef NEVER
  prose that isn't code ) {
#endif
__global__ void k(int* out) {
#ifdef DEBUG
  Log log; fancy();
#endif
#if defined(SOMETHING)
  if (*out) {
#else
  {
#endif
  *out = 42; }
}`},
	{"macros that declare", "lib::k_int", `
#define BEGIN namespace lib {
#define END }
#define KERNEL __global__ void
#define CAT2(a, b) a##b
#define CAT(a, b) CAT2(a, b)
#ifdef __GNUC__
#define BASE 40
#else
#define BASE 0
#endif
#define DEFINE(T, ...) \
  KERNEL CAT(k_, T)(T* out) { *out = BASE + add(0, ##__VA_ARGS__); } \
  void launch_##T() { HOST(#T); }
BEGIN
__device__ int add(int a, int b = 0) { return a + b; }
DEFINE(int,
       2)
DEFINE(float)
END`},
	{"qualifiers defined away for the host", "", `
#ifndef __NO_SUCH_COMPILER__
#define __device__
#define __global__
#endif
__device__ int f() { return 42; }
__global__ void k(int* out) { *out = f(); }`},
	{"namespaces", "k", `
namespace a { __device__ int f() { return 40; } namespace { const int two = 2; } }
namespace b { __device__ int f() { return HOST; } }
namespace c::d { inline namespace v1 { __device__ int g() { return a::two; } } }
namespace e = c::d;
namespace outer { extern "C" { void host() { HOST; } __global__ void k(int* out) { *out = a::f() + e::g(); } } }
using namespace outer;`},
	{"template arguments in the wanted name", "k<Answer, TYPE>", `
#define TYPE word
typedef unsigned word;
struct Answer { __device__ int operator()() const { return 38; } };
template <class F, class T, bool small = (sizeof(T) < 8)> __global__ void k(int* out) { *out = F()() + sizeof(T); }
template __global__ void k<HOST, int>(int*);
extern template __global__ void k<Answer, word>(int*);`},
	{"variables, enums and typedefs", "", `
typedef enum { low = 1, high } Level;
enum class Mode : int { fast = 4 };
typedef struct { int v; } Pair, *PairPointer;
typedef int (*Op)(int);
__device__ int same(int x) { return x; }
static __device__ Op ops[2] = {same, same};
__constant__ int first = 5, second[2] = {10, 20};
static const int paren(3), factor = 2;
const int n = readSize(HOST);
int readSize(int);
__device__ int (*direct)(int) = same;
__global__ void k(int* out) {
  Pair p{high};
#pragma unroll factor
  for (int n = 0; n < 1; ++n) *out = ops[1](p.v) + int(Mode::fast) + second[0] + second[1] + direct(paren) * 2;
}`},
	{"headers", "", `
#include "a/one.h"
#include "a/../a/one.h"
#define TWO "a/two.h"
#include TWO
#if __has_include("a/two.h") && !__has_include(<nowhere.h>)
#define FOUND 1
#endif
__device__ const int table[] = {
#include "values.inc"
};
__global__ void k(int* out) { *out = one() + two() + table[1] + FOUND; }
-- a/one.h
#pragma once
#include "two.h"
__device__ int one() { return 1; } // no newline after this \
-- a/two.h
#ifndef TWO_H
#define TWO_H
#include "one.h"
__device__ int two() { return 2; }
#endif
-- values.inc
0, 38`},
	{"line continuations", "", "__dev\\\nice__ int fo\\\no() { return 42; } // \\\n HOST\nvoid h\\\nost() { HOST(\"a\\\nb\"); }\n" +
		"__global__ void k(int* out) { *out = foo(); }"},
	{"a platform error that guards host code", "", `
#if defined(__NO_SUCH_AMD__)
void host() { HOST; }
#elif defined(_WIN32)
#include <windows.h>
#else
#error "unsupported platform, it's said"
#endif
__global__ void k(int* out) { *out = 42; }`},
	{"packing", "", `
void host() {
#pragma pack(push, 1)
}
struct Packed { char c; int n; };
#pragma pack(pop)
__global__ void k(int* out) { *out = 37 + sizeof(Packed); }`},
	{"an overload that cannot run and is not chosen", "", `
__device__ int lane() { int n; asm("mov.u32 %0, %%laneid;" : "=l"(n)); return n; }
__device__ int load(float) { return lane(); }
__device__ int load(int x) { return x; }
__global__ void k(int* out) { *out = load(42); }`},
}

// compile runs the host's compiler on a unit, as plain C++.
func compile(t *testing.T, unit *Unit, after string, arguments ...string) (string, error) {
	t.Helper()
	compiler, err := exec.LookPath("g++")
	testenv.Need(t, err)
	command := exec.Command(compiler, append([]string{
		"-std=c++17", "-w", "-D__global__=", "-D__device__=", "-D__host__=", "-D__constant__=", "-x", "c++", "-",
	}, arguments...)...)
	command.Stdin = strings.NewReader(unit.Text + after)
	command.Env = append(os.Environ(), "LC_ALL=C")
	output, err := command.CombinedOutput()
	return string(output), err
}

func runKernel(t *testing.T, module *plan.Module, options ...string) {
	t.Helper()
	unit, program := prepare(t, module), filepath.Join(t.TempDir(), "program")
	main := fmt.Sprintf("int main() { int out = 0; %s(&out); return out; }", module.Kernels[0].Text)
	if output, err := compile(t, unit, main, append(options, "-o", program)...); err != nil {
		t.Fatalf("%s\n%s", output, unit.Text)
	}
	command := exec.Command(program)
	if err := command.Run(); command.ProcessState.ExitCode() != 42 {
		t.Errorf("the kernel did not store 42: %v\n%s", err, unit.Text)
	}
}

func TestKernelsKeepTheirMeaning(t *testing.T) {
	for _, c := range meanings {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			if c.kernel == "" {
				c.kernel = "k"
			}
			runKernel(t, moduleOf(t, c.source, c.kernel))
		})
	}
}

func TestHostMembersAreNotReplaced(t *testing.T) {
	for name, c := range map[string]struct{ members, use string }{
		"constructor":       {"A() : n(100) {}", "A a{};"},
		"defined outside":   {"A(); }; A::A() : n(100) {} struct B {", "A a{};"},
		"default argument":  {`A(std::string s = "") : n(100) {}`, "A a{};"},
		"aggregate":         {"A(std::string s) : n(100) {}", "A a{1};"},
		"copy":              {"A() = default; A(const A&) : n(100) {}", "A first{}, a = first;"},
		"move":              {"A() = default; A(const A&) = default; A(A&&) : n(100) {}", "A first{}, a = (A&&)first;"},
		"assignment":        {"void operator=(const A&) { n = 100; }", "A a{}; a = A{};"},
		"destructor":        {"~A() { n = 100; }", "A a{};"},
		"conversion":        {"operator int() { return 100; } __device__ operator char() { return 1; }", "A a{}; a.n = a;"},
		"overload":          {"int f(int) { return 100; } __device__ int f(long) { return 1; }", "A a{}; a.n = a.f(0);"},
		"constness":         {"int f() { return 100; } __device__ int f() const { return 1; }", "A a{}; a.n = a.f();"},
		"address":           {"A* operator&() { return nullptr; }", "A a{}; a.n = !&a;"},
		"unspellable probe": {"std::string name() { return {}; }", "A a{}; a.n = sizeof(a.name());"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			unit := prepare(t, moduleOf(t, "struct A { int n; "+c.members+" };\n__global__ void k(int* out) { "+c.use+" *out = a.n; }", "k"))
			output, err := compile(t, unit, "", "-c", "-o", filepath.Join(t.TempDir(), "k.o"))
			if err == nil || !strings.Contains(output, "main.hip:") {
				t.Errorf("the kernel compiles without the member:\n%s\n%s", output, unit.Text)
			}
		})
	}
}

func TestDefinesAndOptions(t *testing.T) {
	module := moduleOf(t, `
#include <one.h>
#include <two.h>
#if MODE == 2 && defined(ON) && !defined(OFF) && __PLATFORM_VERSION__ > 6 - 7u * 0
__global__ void NAME(int* out) { *out = one + two + AMOUNT; }
#endif
-- first/one.h
const int one = 1;
-- second/two.h
const int two = 2;`, "k")
	folder := filepath.Dir(module.Files[0].Text)
	module.Defines = []plan.Define{{Name: "MODE", Value: "2"}, {Name: "NAME", Value: "k"}}
	module.Include = []string{filepath.Join(folder, "first")}
	module.Options = []string{"-DON", "-D", "AMOUNT=39", "-DOFF", "-UOFF", "-I" + filepath.Join(folder, "second")}
	runKernel(t, module, append(module.Options, "-D__PLATFORM_VERSION__=7")...)
}

func TestCompilerErrorsKeepTheirPlace(t *testing.T) {
	source := "void host() {\n}\n#ifdef NEVER\n#include \"h.h\"\n#endif\nint x; __global__ void k() { f(); first; }\n" +
		"-- h.h\n#pragma once\n\n__device__ void f() { second; }"
	module := moduleOf(t, "#include \"h.h\"\n"+source, "k")
	module.Code = codeModule("\n__device__ void unused() {\n  third; }\n").Code
	output, _ := compile(t, prepare(t, module), "", "-fsyntax-only")
	for _, place := range []string{"main.hip:7:35: error: 'first'", "h.h:3:23: error: 'second'", "job.yaml:22:9: error: 'third'"} {
		if !strings.Contains(output, place) {
			t.Errorf("no %s in:\n%s", place, output)
		}
	}
}

func TestMistakesSurface(t *testing.T) {
	const kernel = "__global__ void k(int* out) { *out = 1; }\n"
	for name, code := range map[string]string{
		"prose":             kernel + "this is not C++",
		"stray brace":       kernel + "}",
		"unclosed kernel":   "\n__global__ void k(int* out) { if (out) { *out = 1; }",
		"unclosed bracket":  "\n__global__ void k(int* out { *out = 1; }",
		"misspelt mark":     "\n__global void k(int* out) {}",
		"missing semicolon": "\nstruct A { int x; } __global__ void k(int* out) {}",
		"unused function":   kernel + "__device__ int f() { return nothing; }",
		"unused variable":   kernel + "int x = ;",
		"unused type":       kernel + "struct A { flaot x; };",
		"assertion":         kernel + "static_assert(sizeof(int) == 3);",
		"error":             kernel + "#error stop",
		"unknown directive": kernel + "#inclde <cstdint>",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if output, _ := compile(t, prepare(t, codeModule(code, "k")), "", "-fsyntax-only"); !strings.Contains(output, "job.yaml:21:") {
				t.Errorf("no error on line 21 in:\n%s", output)
			}
		})
	}
}

func TestWrongGuessAtHeaderIsRefused(t *testing.T) {
	unit := prepare(t, moduleOf(t, `#ifdef __GNUC__
#define CHOICE "a.h"
#else
#define CHOICE "b.h"
#endif
#include CHOICE
-- a.h
-- b.h
`))
	if output, _ := compile(t, unit, "", "-fsyntax-only"); !strings.Contains(output, "cannot tell which header CHOICE names") {
		t.Errorf("the wrong header is accepted: %s", output)
	}
}

func TestGuardsOfTheKernelStay(t *testing.T) {
	const kernel = "\n__global__ void k(int* out) { *out = tile; }"
	for name, source := range map[string]string{
		"assertion":         "constexpr int tile = 48, most = 32;\nstatic_assert(tile <= most, \"guard\");",
		"error on a macro":  "#define tile 48\n#if tile % 32\n#error guard\n#endif",
		"error on a choice": "const int tile = 1;\n#ifndef MODE\n#error guard\n#endif",
		"error on platform": "#ifdef __NO_SUCH_AMD__\n#define tile 64\n#else\n#error guard\n#endif",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if output, _ := compile(t, prepare(t, moduleOf(t, source+kernel, "k")), "", "-fsyntax-only"); !strings.Contains(output, "guard") {
				t.Errorf("the guard is not reported in:\n%s", output)
			}
		})
	}
}
