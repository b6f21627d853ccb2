package codeobject

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/testenv"
)

func objectOf(t testing.TB, symbols ...string) *Object {
	object := &Object{}
	for _, symbol := range symbols {
		kernel, err := newSignature(symbol, nil, unknownResources())
		if err != nil {
			t.Fatal(err)
		}
		object.Kernels, object.Globals = append(object.Kernels, kernel), append(object.Globals, newGlobal(symbol, 4))
	}
	return object
}

var spellings = map[string][]string{
	"saxpy":                           {"saxpy", " saxpy ", "::saxpy", "saxpy(float*)"},
	"_ZN2ns4scanEPi":                  {"ns::scan", "ns :: scan", "ns::scan(int *data)", "_ZN2ns4scanEPi"},
	"_ZN12_GLOBAL__N_16hiddenEv":      {"hidden", "hidden()", "hidden(void)"},
	"_Z6squareIfEvPT_":                {"square<float>", "square< float >", "square<float>(float*)"},
	"_Z6squareIjEvPT_":                {"square<unsigned>", "square<unsigned int>", "square<std::uint32_t>"},
	"_Z6squareIyEvPT_":                {"square<unsigned long long>", "square<long long unsigned int>"},
	"_Z6squareI6__halfEvPT_":          {"square<half>", "square<__half>"},
	"_Z6matmulIfLj16EEvPT_":           {"matmul<float, 16>", "matmul<float,16U>", "matmul<float, 0x10>"},
	"_Z6matmulIfLj32EEvPT_":           {"matmul<float, 32>"},
	"_Z4flagILb1ELsn3ELc97EEvv":       {"flag<true, -3, 'a'>", "flag<1,(short)-3,97>"},
	"_Z3putPf":                        {"put(float*)", "put(float * __restrict__ const p)"},
	"_Z3putPKfm":                      {"put(const float*, size_t)", "put(float const *, const unsigned long n)"},
	"_Z3putP15HIP_vector_typeIfLj4EE": {"put(float4*)", "put(HIP_vector_type<float, 4u>*)"},
	"_Z3putPKN2ns3BoxIS0_IiEEE":       {"put(const ns::Box<ns::Box<int>>*)", "put(struct ns::Box<ns::Box<int> > const*)"},
}

func spelledObject(t testing.TB) *Object {
	var symbols []string
	for symbol := range spellings {
		symbols = append(symbols, symbol)
	}
	return objectOf(t, symbols...)
}

func TestKernelIsFoundHoweverItIsSpelt(t *testing.T) {
	object := spelledObject(t)
	for symbol, names := range spellings {
		for _, name := range names {
			if kernel, err := object.Kernel(name); err != nil || kernel.Symbol != symbol {
				t.Errorf("%s: got %+v, %v; want %s", name, kernel, err, symbol)
			}
		}
	}
}

func TestMissingKernelIsExplained(t *testing.T) {
	object := spelledObject(t)
	for name, want := range map[string]string{
		"saxyp":               `did you mean "saxpy"?`,
		"scan":                "it has ns::scan",
		"matmul":              "it has matmul<float, 16u>, matmul<float, 32u>",
		"matmul<double, 16>":  "it has matmul<float, 16u>",
		"matmul<float, 16":    "has no kernel",
		"square<int>":         "has no kernel",
		"put":                 "has 4 overloads\n  name one of them: put(HIP_vector_type<float, 4u>*), put(const float*, unsigned long),",
		"put(const float*)":   "put(float*)",
		"put(float**)":        "has no kernel",
		"somethingelseentire": "the kernels are: ",
	} {
		_, err := object.Kernel(name)
		testenv.WantJobError(t, err, want)
	}
}

func TestGlobal(t *testing.T) {
	object := objectOf(t, "count", "_ZN2ns5tableE", "_ZL6hidden", "_Z5scaleIfE")
	for name, symbol := range map[string]string{
		"count": "count", "ns::table": "_ZN2ns5tableE", "hidden": "_ZL6hidden", "scale< float >": "_Z5scaleIfE", "_ZL6hidden": "_ZL6hidden",
	} {
		if global, err := object.Global(name); err != nil || global.Symbol != symbol {
			t.Errorf("%s: got %+v, %v", name, global, err)
		}
	}
	for name, want := range map[string]string{"table": "it has ns::table", "cuont": `did you mean "count"?`} {
		_, err := object.Global(name)
		testenv.WantJobError(t, err, want)
	}
}

func TestParamTypes(t *testing.T) {
	for mangled, want := range map[string]string{
		"_Z1kv":                                "",
		"_Z1kPKfyb":                            "const float* ptr f32; unsigned long long u64 none; bool bool none",
		"_Z1kPvPhPP1SPA4_d":                    "void* ptr none; unsigned char* ptr none; S** ptr ptr; double (*) [4] ptr f64",
		"_Z1k4Mode3BoxIiE":                     "Mode none none; Box<int> struct none",
		"_Z1kIsEvPKT_S0_":                      "const short* ptr i16; short i16 none",
		"_Z1kIJifEEvDpPT_":                     "int* ptr i32; float* ptr f32",
		"_Z1kIJEEviDpT_":                       "int i32 none",
		"_Z1k6__halfP13__nv_bfloat16DF16_":     "__half f16 none; __nv_bfloat16* ptr bf16; _Float16 f16 none",
		"_Z1kP19__hip_fp8_e4m3_fnuz":           "__hip_fp8_e4m3_fnuz* ptr f8e4m3fnuz",
		"_Z1kPU3AS1f":                          "float AS1* ptr f32",
		"_Z12signature_ofIPFvPfiEEvv":          "float* ptr f32; int i32 none",
		"_Z12signature_ofIPFvvEEvv":            "",
		"_ZN6gpujob12signature_ofIPDoFvdEEEvv": "double f64 none",
		"_Z12signature_ofIPFvcEE":              "char i8 none",
	} {
		params, err := ParamTypes(mangled)
		var got []string
		for _, p := range params {
			got = append(got, fmt.Sprint(p.CType, " ", p.Kind, p.Pointee))
		}
		if err != nil || strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q, %v; want %s", mangled, got, err, want)
		}
	}
	for _, symbol := range []string{"saxpy", "_ZN2ns5tableE", "_Z12signature_ofIiEvv"} {
		_, err := ParamTypes(symbol)
		testenv.WantJobError(t, err, symbol)
	}
}

func FuzzNames(f *testing.F) {
	for symbol, names := range spellings {
		f.Add(symbol, names[len(names)-1])
	}
	f.Fuzz(func(t *testing.T, symbol, name string) {
		object := objectOf(t, symbol)
		for _, own := range []string{symbol, overloadName(object.Kernels[0])} {
			if _, err := object.Kernel(own); err != nil {
				t.Errorf("a kernel is not found by its own name: %v", err)
			}
		}
		if _, err := object.Kernel(name); err != nil {
			testenv.WantJobError(t, err, "")
		}
	})
}
