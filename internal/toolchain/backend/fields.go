package backend

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// The source's macros are in force where this code stands, so its own names are all reserved ones.
const fieldTemplates = `
#line 1 "<gpujob-fields>"
#if defined(__CUDACC_RTC__) && !defined(__clang__)
#define GPUJOB_OFFSET(__type, __path) (unsigned long)__INTADDR__(&((__type*)0)->__path)
#else
#define GPUJOB_OFFSET(__type, __path) __builtin_offsetof(__type, __path)
#endif
template <unsigned long __o, unsigned long __s> struct __gpujob_place { enum : unsigned long { __offset = __o, __size = __s }; typedef void __found; };
template <int __n, class __kernel> struct __gpujob_parameter { typedef int __type; };
template <int __n, class __p, class... __r> struct __gpujob_parameter<__n, void (*)(__p, __r...)> : __gpujob_parameter<__n - 1, void (*)(__r...)> {};
template <class __p, class... __r> struct __gpujob_parameter<0, void (*)(__p, __r...)> { typedef __p __type; };
`

// fieldQuery is a type that has a field's offset and size, and 0 for both if the struct has no such field.
const fieldQuery = `template <class __t, class = void> struct __gpujob_field_%[1]d : __gpujob_place<0, 0> {};
#if %[3]s
template <class __t> struct __gpujob_field_%[1]d<__t, typename __gpujob_place<GPUJOB_OFFSET(__t, %[2]s), sizeof(((__t*)0)->%[2]s)>::__found>
  : __gpujob_place<GPUJOB_OFFSET(__t, %[2]s), sizeof(((__t*)0)->%[2]s)> {};
#endif
`

var keywords = strings.Fields(`alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl
	concept const consteval constexpr constinit const_cast continue co_await co_return co_yield decltype default delete do double dynamic_cast else
	enum explicit export extern false float for friend goto if inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq
	private protected public register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch template
	this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void volatile wchar_t while xor xor_eq defined`)

// FieldQueries returns code that asks the compiler where fields lie, and a list of constant expressions for the answers: an
// offset and a size for each. kernelType spells the pointer type of the kernel that a job names so.
func FieldQueries(fields []plan.Field, kernelType func(name string) string) (code, answers string) {
	wellFormed := regexp.MustCompile(`^[A-Za-z_]\w*(\[\d+\]|\.[A-Za-z_]\w*)*$`)
	word := regexp.MustCompile(`[A-Za-z_]\w*`)
	var queries strings.Builder
	var numbers []string
	for n, field := range fields {
		// A job may call its fields anything. One that C++ could not is in no struct.
		words, path, possible := word.FindAllString(field.Path, -1), "__none", "0"
		if wellFormed.MatchString(field.Path) && !slices.ContainsFunc(words, func(w string) bool { return slices.Contains(keywords, w) }) {
			path, possible = field.Path, "!defined("+strings.Join(words, ") && !defined(")+")"
		}
		fmt.Fprintf(&queries, fieldQuery, n, path, possible)
		answer := fmt.Sprintf("__gpujob_field_%d<__gpujob_parameter<%d, %s>::__type>::", n, field.Param, kernelType(field.Kernel))
		numbers = append(numbers, answer+"__offset", answer+"__size")
	}
	return fieldTemplates + queries.String(), strings.Join(numbers, ", ")
}

// PlaceFields puts the answers to FieldQueries into an image's signatures.
func PlaceFields[N int | int64](image *device.Image, fields []plan.Field, answers []N) {
	if len(answers) != 2*len(fields) {
		return
	}
	for n, field := range fields {
		kernel := image.Kernels[field.Kernel]
		if kernel == nil || answers[2*n+1] == 0 {
			continue
		}
		param := &kernel.Params[field.Param]
		if param.Fields == nil {
			param.Fields = map[string]device.Field{}
		}
		param.Fields[field.Path] = device.Field{Offset: int(answers[2*n]), Size: int(answers[2*n+1])}
	}
}
