package kernelsource

import (
	"path"
	"strings"
)

// wordClass is the part that a word can play in a declaration.
type wordClass uint8

const (
	plainName wordClass = iota
	typeWord            // a built-in type
	specifier           // stands beside a type
	attribute           // takes parentheses that are not a parameter list
	keyword             // any other
)

func classify(text string) wordClass {
	switch text {
	case "void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "auto",
		"wchar_t", "char8_t", "char16_t", "char32_t", "__int128", "_Float16":
		return typeWord
	case "const", "volatile", "static", "extern", "inline", "constexpr", "consteval", "constinit", "mutable", "register",
		"thread_local", "virtual", "explicit", "friend", "typedef", "typename", "struct", "class", "union", "enum",
		"__restrict__", "__restrict", "__inline__", "__inline", "__forceinline__", "__forceinline", "__noinline__",
		"__volatile__", "__const__", "__extension__", "__grid_constant__",
		"__global__", "__device__", "__host__", "__constant__", "__shared__", "__managed__":
		return specifier
	case "__attribute__", "__attribute", "__declspec", "alignas", "__align__", "__builtin_align__", "__launch_bounds__",
		"__maxnreg__", "__cluster_dims__", "decltype", "typeof", "__typeof__", "noexcept", "throw", "_Pragma",
		"asm", "__asm__", "__asm":
		return attribute
	case "if", "else", "for", "while", "do", "switch", "case", "default", "break", "continue", "return", "goto", "try", "catch",
		"new", "delete", "this", "true", "false", "nullptr", "sizeof", "alignof", "typeid", "operator", "template", "using",
		"namespace", "public", "private", "protected", "static_assert", "static_cast", "const_cast", "dynamic_cast",
		"reinterpret_cast", "requires", "concept", "and", "or", "not", "xor", "bitand", "bitor", "compl", "not_eq":
		return keyword
	}
	return plainName
}

func isExecutionSpace(text string) bool {
	switch text {
	case "__global__", "__device__", "__host__", "__constant__", "__shared__", "__managed__":
		return true
	}
	return false
}

// listed reports whether name is in a list whose every word has a space on both sides.
func listed(list, name string) bool {
	for at := 0; name != ""; at++ {
		found := strings.Index(list[at:], name)
		if found < 0 {
			break
		}
		at += found
		if at > 0 && list[at-1] == ' ' && strings.HasPrefix(list[at+len(name):], " ") {
			return true
		}
	}
	return false
}

// hostNames are the parts of the standard library that no device code can use.
const hostNames = " string wstring vector list deque map multimap set multiset unordered_map unordered_set queue " +
	"priority_queue stack valarray ostream istream iostream ifstream ofstream fstream stringstream ostringstream " +
	"istringstream cout cerr cin clog endl to_string unique_ptr shared_ptr make_unique make_shared function thread mutex " +
	"chrono filesystem exception runtime_error logic_error invalid_argument mt19937 mt19937_64 random_device " +
	"default_random_engine uniform_real_distribution uniform_int_distribution normal_distribution hash regex " +
	"FILE stderr stdout stdin fprintf getenv "

// standardHeader returns the header of a name in std that a run-time compiler may lack, or "".
func standardHeader(name string) string {
	switch {
	case listed(" complex tuple optional variant any atomic span bitset string_view ranges ", name):
		return name
	case strings.HasPrefix(name, "tuple_"):
		return "tuple"
	case listed(" reverse_iterator iterator_traits begin end ", name):
		return "iterator"
	}
	return ""
}

// hostHeaders declare nothing else.
const hostHeaders = " iostream ostream istream fstream sstream iomanip ios iosfwd string vector list deque map set " +
	"unordered_map unordered_set queue stack valarray thread mutex future condition_variable chrono filesystem stdexcept " +
	"exception random regex locale unistd.h fcntl.h getopt.h pthread.h dirent.h dlfcn.h omp.h mpi.h sys/time.h sys/stat.h " +
	"sys/mman.h sys/resource.h "

// libraries are the vendors' libraries, by the prefix that their headers and their names share.
const libraries = "thrust cub hipcub rocprim cublas hipblas rocblas cusparse hipsparse rocsparse cusolver hipsolver " +
	"rocsolver cufft hipfft rocfft curand hiprand rocrand cudnn miopen nccl rccl npp nvjpeg nvrtc hiprtc nvml nvtx roctx " +
	"cutlass rocwmma"

// libraryOfHeader returns the vendor's library that a header belongs to, if any.
func libraryOfHeader(header string) string {
	header = strings.ToLower(header)
	if strings.HasPrefix(header, "nvtoolsext") {
		return "nvtx"
	}
	for library := range strings.FieldsSeq(libraries) {
		if rest, ok := strings.CutPrefix(header, library); ok && (library != "cub" || strings.HasPrefix(rest, "/")) {
			return library
		}
	}
	return ""
}

func isCUB(library string) bool { return library == "cub" || library == "hipcub" }

// belongsTo reports whether name looks like one of a library's.
func belongsTo(name, library string) bool {
	if len(name) < len(library) || !strings.EqualFold(name[:len(library)], library) {
		return false
	}
	return library != "cub" || name == "cub" || strings.HasPrefix(name, "CUB_")
}

// isRuntimeHeader reports whether a header is the GPU runtime's own, which gpujob may stand in for.
func isRuntimeHeader(header string) bool {
	return strings.HasPrefix(header, "hip/") || strings.HasPrefix(header, "cooperative_groups") ||
		listed(" cuda.h cuda_runtime.h cuda_runtime_api.h cuda_fp16.h cuda_bf16.h device_launch_parameters.h vector_types.h "+
			"stdint.h stdio.h stdlib.h stddef.h math.h float.h limits.h assert.h ", header)
}

// isInteropHeader reports whether a header joins the runtime to graphics or to a profiler, which only the host does.
func isInteropHeader(header string) bool {
	name := strings.ToLower(path.Base(header))
	return strings.Contains(name, "interop") || strings.Contains(name, "profiler") || strings.HasPrefix(header, "GL/")
}

// builtIns are the device functions that programs also write for the host, each of which may end in f.
const builtIns = " min max abs labs llabs fabs fmin fmax sqrt rsqrt cbrt rcbrt exp exp2 exp10 expm1 log log2 log10 log1p pow " +
	"sin cos tan sincos sinpi cospi asin acos atan atan2 sinh cosh tanh asinh acosh atanh erf erfc erfinv lgamma tgamma " +
	"normcdf hypot floor ceil round lround trunc rint nearbyint fma fmod remainder ldexp frexp modf copysign isnan isinf " +
	"isfinite signbit saturate clock printf malloc free memcpy memset "

// isBuiltIn reports whether devices have a function of this name, which a host function must not replace.
func isBuiltIn(name string) bool {
	return strings.HasPrefix(name, "__") || strings.HasPrefix(name, "atomic") || strings.HasPrefix(name, "make_") &&
		isDigit(name[len(name)-1]) || listed(builtIns, name) || listed(builtIns, strings.TrimSuffix(name, "f"))
}

// isCommonName reports whether every device's compiler knows a name that can be in a function's declaration.
func isCommonName(name string) bool {
	stem := strings.TrimPrefix(name, "u")
	return listed(" std override final NULL size_t ptrdiff_t dim3 uint half __half half2 __half2 "+
		"enable_if enable_if_t conditional conditional_t is_same is_same_v is_integral is_integral_v is_floating_point "+
		"is_floating_point_v is_arithmetic is_arithmetic_v type value ", name) ||
		listed(" int8_t int16_t int32_t int64_t intptr_t ", stem) ||
		listed(" char short int long longlong float double ", strings.TrimRight(stem, "1234"))
}

// isPlatformMacro reports whether a macro looks like one that tells the compiler, the system or the GPU's vendor.
func isPlatformMacro(name string) bool {
	for prefix := range strings.FieldsSeq("_ HIP CUDA ROCM WIN32 WIN64 linux unix") {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return false
}

// declaresNamespace reports whether a toolkit's header declares a top-level namespace.
func declaresNamespace(header, namespace string) bool {
	return strings.Contains(header, namespace) || namespace == "nvcuda" && header == "mma.h"
}
