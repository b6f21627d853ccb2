package codeobject

import (
	"bytes"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/testenv"
)

type sample struct {
	name, format, targets string
	data                  []byte
}

func samples(t testing.TB) []sample {
	bundle := Bundle([]Entry{{"gfx90a", writeAMD(t, gfx90a)}, {"gfx1030", writeAMD(t, gfx1030)}})
	cubin, ptx := writeCubin(t, 80), writePTX("sm_75")
	ofCUDA12 := slices.Clone(cubin)
	ofCUDA12[20] = 128 // e_version
	all := []sample{
		{"cubin of CUDA 12.8", FormatCubin, "sm_80", ofCUDA12},
		{"amd", FormatAMD, "gfx90a:xnack+", writeAMD(t, gfx90aXnack)},
		{"bundle", FormatBundle, "gfx90a gfx1030", bundle},
		{"cubin", FormatCubin, "sm_80", cubin},
		{"ptx", FormatPTX, "sm_75 PTX", ptx},
		{"fatbin", FormatFatbin, "sm_80 sm_75 PTX", writeFatbin(t, 0, cubin, ptx)},
		{"fatbin lz4", FormatFatbin, "sm_80 sm_75 PTX", writeFatbin(t, fatbinLZ4, cubin, ptx)},
		{"fatbin zstd", FormatFatbin, "sm_80 sm_75 PTX", writeFatbin(t, fatbinZstd, cubin, ptx)},
		{"library cuda", FormatLibrary, "sm_80 sm_75 PTX", writeLibrary(t, ".nv_fatbin", writeFatbin(t, 0, cubin), writeFatbin(t, 0, ptx))},
	}
	for version := uint16(1); version <= 3; version++ {
		for _, how := range []method{methodZlib, methodZstd} {
			name, packed := fmt.Sprintf("v%d method %d", version, how), writeCompressedBundle(t, version, how, bundle)
			all = append(all, sample{"compressed " + name, FormatCompressedBundle, "gfx90a gfx1030", packed},
				sample{"library " + name, FormatLibrary, "gfx90a gfx1030", writeLibrary(t, ".hip_fatbin", packed, packed, nil)})
		}
	}
	return all
}

func mustParse(t testing.TB, data []byte) *File {
	t.Helper()
	file, err := Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestEveryFormatGivesItsKernels(t *testing.T) {
	for _, s := range samples(t) {
		t.Run(s.name, func(t *testing.T) {
			file := mustParse(t, s.data)
			if targets := strings.Join(targetsOf(file.Objects), " "); file.Format != s.format || targets != s.targets {
				t.Errorf("got a %s for %s, want a %s for %s", file.Format, targets, s.format, s.targets)
			}
			for _, object := range file.Objects {
				kernel, err := object.Kernel("put")
				if err != nil {
					t.Fatal(err)
				}
				var got []string
				for _, p := range kernel.Params {
					got = append(got, fmt.Sprint(p.CType, " ", p.Offset, p.Size, p.Kind, p.Pointee))
				}
				if diff := cmp.Diff([]string{"float* 0 8 ptr f32", "int 8 4 i32 none"}, got); diff != "" {
					t.Error(diff)
				}
			}
		})
	}
}

func TestTruncationIsRefusedAtEveryLength(t *testing.T) {
	for _, s := range samples(t) {
		shortest := 0
		if s.format == FormatPTX { // before its kernel begins, it is a whole module that has none
			shortest = bytes.Index(s.data, []byte(".entry")) + len(".entry")
		}
		for length := shortest; length < len(s.data); length += 1 + length/200 {
			if _, err := parse(s.data[:length:length]); err == nil || diag.ClassOf(err) != diag.Job {
				t.Fatalf("%s cut to %d of %d bytes: got %v", s.name, length, len(s.data), err)
			}
		}
		if _, err := parse(s.data[:len(s.data)-1]); err == nil {
			t.Errorf("%s without its last byte was accepted", s.name)
		}
	}
}

func TestCorruptionIsNamed(t *testing.T) {
	amd := writeAMD(t, gfx90a)
	patched := func(data []byte, at int, value uint64) []byte {
		data = slices.Clone(data)
		le.PutUint64(data[at:], value)
		return data
	}
	bundle := Bundle([]Entry{{"gfx90a", amd}})
	packed := writeCompressedBundle(t, 3, methodZstd, bundle)
	for want, data := range map[string][]byte{
		"is empty":                       nil,
		"not built GPU code":             []byte("__global__ void k() {}"),
		"a job takes it as `ir`":         []byte(bitcodeMagic + "rest"),
		"segment 0 goes past its end":    patched(amd, elfHeaderSize+32, 1<<30),
		"larger than any device":         patched(amd, elfHeaderSize+40, 1<<60),
		`".note" goes past its end`:      patched(amd, len(amd)-2*sectionSize+32, 1<<40),
		"has no descriptor":              bytes.Replace(amd, []byte(".kd\x00"), []byte(".kx\x00"), 1),
		"has no metadata":                bytes.Replace(amd, []byte("AMDGPU"), []byte("AMDGPX"), 1),
		"claims 4611686018427387904":     patched(bundle, len(bundleMagic), 1<<62),
		"holds no code that a GPU can":   Bundle([]Entry{{"gfx90a", []byte(bitcodeMagic)}}),
		"entries is not GPU code":        Bundle([]Entry{{"gfx90a", writeCubin(t, 90)}}),
		"unpacks to more than":           patched(packed, 16, 1<<50),
		"does not unpack to the 9 bytes": patched(packed, 16, 9),
		"of version 9":                   slices.Concat(packed[:4], []byte{9}, packed[5:]),
		"has no .target":                 []byte(".version 8.0"),
	} {
		_, err := Parse(data)
		testenv.WantJobError(t, err, want)
	}
}

func TestAMDObject(t *testing.T) {
	object := mustParse(t, writeAMD(t, gfx90a)).Objects[0]
	want := []*device.Signature{{
		Name: "put", Symbol: "_Z3putPfi",
		Params: []device.Param{
			{Name: "to", CType: "float*", Size: 8, Kind: dtype.Ptr, Pointee: dtype.F32},
			{CType: "int", Offset: 8, Size: 4, Kind: dtype.I32},
		},
		Resources: device.Resources{Registers: 7, SharedBytes: 128, LocalBytes: 16, MaxThreads: 256},
	}}
	if diff := cmp.Diff(want, object.Kernels); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]*device.Global{{Name: "ns::table", Symbol: "_ZN2ns5tableE", Bytes: 32}}, object.Globals); diff != "" {
		t.Error(diff)
	}
}

func TestPTXAsPeopleWriteIt(t *testing.T) {
	const text = `// .entry commented(
.version 7.0
.target sm_80, debug
.file 1 "a { b.cu"
.extern .func (.param .b32 r) vprintf(.param .b64 f, .param .b64 a);
.extern .shared .align 16 .b8 dynamic[];
.global .align 1 .b8 $str[3] = {104, 105};
.visible .const .v2 .f32 pairs[2][0x3] = {{1, 2}, {3, 4}};
.func helper(.param .u64 .ptr .global p) { ld.global.u32 %r1, [p]; }
.visible .entry k(.param.u8 c, .param .u64 .ptr .global .align 256 p, .param .align 16 .b8 s[32], .param .f64 d)
.reqntid 16, 4 { /* } */ { .param .b64 inner; } }
.section .debug_str { .b8 1 }
`
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), text + "\x00\x00"} {
		object := mustParse(t, []byte(saved)).Objects[0]
		want := []device.Param{
			{Size: 1, Align: 1}, {Offset: 8, Size: 8, Align: 8, Kind: dtype.Ptr},
			{Offset: 16, Size: 32, Align: 16, Kind: dtype.Struct}, {Offset: 48, Size: 8, Align: 8, Kind: dtype.F64},
		}
		if len(object.Kernels) != 1 || object.Kernels[0].Resources.MaxThreads != 64 || !reflect.DeepEqual(object.Kernels[0].Params, want) {
			t.Errorf("got kernels %+v", object.Kernels)
		}
		if diff := cmp.Diff([]*device.Global{{Name: "pairs", Symbol: "pairs", Bytes: 48}}, object.Globals); diff != "" {
			t.Error(diff)
		}
		if object.Code[0] != '/' || bytes.IndexByte(object.Code, 0) != len(object.Code)-1 {
			t.Errorf("the driver would get %q", object.Code)
		}
	}
}

func TestDescribe(t *testing.T) {
	file := mustParse(t, writeLibrary(t, ".hip_fatbin", Bundle([]Entry{{"gfx90a", writeAMD(t, gfx90a)}})))
	file.Objects[0].Globals = append(file.Objects[0].Globals, &device.Global{Name: "x\x1b[2J\n", Bytes: 4})
	var text strings.Builder
	if err := file.Describe(&text); err != nil {
		t.Fatal(err)
	}
	const want = `shared library for x86_64, with code for gfx90a
  function foo

gfx90a
  kernel put(float*, int)
    symbol _Z3putPfi
    7 registers, 128 B shared, 16 B local, at most 256 threads
    parameter 1  offset 0  8 B  float* to
    parameter 2  offset 8  4 B  int
  global ns::table, 32 B
  global x�[2J\n, 4 B
`
	if diff := cmp.Diff(want, text.String()); diff != "" {
		t.Error(diff)
	}
}

// fuzz calls the parser without Parse's recover, so that a panic shows.
func fuzz(f *testing.F, formats ...string) {
	for _, s := range samples(f) {
		if slices.Contains(formats, s.format) {
			f.Add(s.data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := parse(data)
		if err != nil {
			testenv.WantJobError(t, err, "")
			return
		}
		if err := file.Describe(io.Discard); err != nil {
			t.Fatal(err)
		}
		for _, object := range file.Objects {
			if _, err := (&File{Objects: []*Object{object}}).For(device.Info{Kind: object.Kind, Arch: object.Arch}); err != nil {
				t.Errorf("code does not suit its own architecture: %v", err)
			}
		}
	})
}

func FuzzAMD(f *testing.F)              { fuzz(f, FormatAMD) }
func FuzzBundle(f *testing.F)           { fuzz(f, FormatBundle) }
func FuzzCompressedBundle(f *testing.F) { fuzz(f, FormatCompressedBundle) }
func FuzzCubin(f *testing.F)            { fuzz(f, FormatCubin) }
func FuzzPTX(f *testing.F)              { fuzz(f, FormatPTX) }
func FuzzFatbin(f *testing.F)           { fuzz(f, FormatFatbin) }
func FuzzLibrary(f *testing.F)          { fuzz(f, FormatLibrary) }
