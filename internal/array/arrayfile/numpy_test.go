package arrayfile

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/testenv"
)

func runNumPy(t *testing.T, folder, script string) {
	t.Helper()
	command := exec.Command(testenv.NumPy(t), "-c", "import numpy as np\n"+script)
	command.Dir = folder
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}

func named(t testing.TB, name string) *dtype.Type {
	t.Helper()
	found, ok := dtype.Named(name)
	if !ok {
		t.Fatalf("no type %s", name)
	}
	return found
}

func bodyType(t testing.TB) *dtype.Type {
	return dtype.NewStruct("body", []dtype.Field{
		{Name: "alive", Type: named(t, "bool")}, {Name: "pos", Type: named(t, "float4")},
		{Name: "charge", Type: named(t, "f64")}, {Name: "trail", Type: named(t, "i16"), Count: 3},
	})
}

// counting returns an array whose scalars are 0, 1, 2 and so on up to 100 and round again; bools alternate.
func counting(t *dtype.Type, shape dtype.Shape) *contents.Array {
	data, next := make([]byte, shape.Count()*int64(t.Size)), int64(0)
	leaves := t.Leaves()
	for element := range slices.Chunk(data, t.Size) {
		for _, leaf := range leaves {
			value := next % 101
			if leaf.Kind == dtype.Bool {
				value %= 2
			}
			leaf.Kind.Store(element[leaf.Offset:], dtype.Int(value))
			next++
		}
	}
	return contents.Held(t, shape, data)
}

func wantSame(t *testing.T, got, want *contents.Array) {
	t.Helper()
	if !got.Type.Equal(want.Type) || !slices.Equal(got.Shape, want.Shape) {
		t.Fatalf("got %s %s, want %s %s", got.Type.Name, got.Shape, want.Type.Name, want.Shape)
	}
	gotBytes, err := got.Whole()
	if err != nil {
		t.Fatal(err)
	}
	if wantBytes, _ := want.Whole(); !bytes.Equal(gotBytes, wantBytes) {
		t.Fatalf("got bytes %.64x, want %.64x", gotBytes, wantBytes)
	}
}

const countingInPython = `
def counting(*shape: int) -> np.ndarray:
    return (np.arange(int(np.prod(shape))) % 101).reshape(shape)

def bodies(dtype: np.dtype) -> np.ndarray:
    n, b = counting(50, 9), np.zeros(50, dtype)
    b['alive'], b['charge'], b['trail'] = n[:, 0] % 2, n[:, 5], n[:, 6:]
    for k, name in enumerate('xyzw'):
        (b['pos'][name] if b['pos'].dtype.names else b['pos'][:, k])[:] = n[:, 1 + k]
    return b

vector = [(name, '<f4') for name in 'xyzw']
body = np.dtype({'names': ['alive', 'pos', 'charge', 'trail'], 'formats': ['?', vector, '<f8', ('<i2', 3)],
                 'offsets': [0, 16, 32, 40], 'itemsize': 48})
`

func TestNumPysFilesLoadHere(t *testing.T) {
	folder := t.TempDir()
	runNumPy(t, folder, countingInPython+`
for t in 'int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64'.split():
    np.save(t, counting(3, 700).astype(t))
    np.save(t + '_big', np.asfortranarray(counting(3, 700).astype(np.dtype(t).newbyteorder('>'))))
for v in 1, 2, 3:
    with open(f'version{v}.NPY', 'wb') as f:
        np.lib.format.write_array(f, counting(5).astype('f4'), version=(v, 0))
cube = counting(7, 1, 30, 11).astype('i4')
np.save('cube', np.asfortranarray(cube))
np.save('scalar', np.float64(0))
np.save('empty', np.zeros((0, 3), 'f4'))
np.save('bool', counting(9) % 2 == 1)
np.save('complex', counting(12).astype('>f4').view('>c8'))
np.save('vectors', np.asfortranarray(counting(6, 3).astype('f4')))
bf16 = (counting(9).astype('f4').view('u4') >> 16).astype('u2')
np.save('bf16_bits', bf16)
np.save('bf16_untyped', bf16.view('V2'))
np.save('aligned', bodies(body))
np.save('packed', bodies(np.dtype([(('a title', 'charge'), '>f8'), ('alive', '?'), ('pos', '<f4', 4), ('trail', '>i2', 3)])))
np.savez('stored', other=np.zeros(3), cube=cube)
np.savez_compressed('deflated', cube=cube, fortran=np.asfortranarray(cube), large=counting(2200000))
np.save('pickled', np.array([{}]))
np.save('text', np.array(['a']))
`)
	type file struct {
		name, key string
		declared  bool
		t         *dtype.Type
		shape     dtype.Shape
	}
	cube := dtype.Shape{7, 1, 30, 11}
	files := []file{
		{"cube.npy", "", false, named(t, "i32"), cube},
		{"scalar.npy", "", false, named(t, "f64"), nil},
		{"empty.npy", "", false, named(t, "f32"), dtype.Shape{0, 3}},
		{"bool.npy", "", false, named(t, "bool"), dtype.Shape{9}},
		{"complex.npy", "", true, named(t, "float2"), dtype.Shape{6}},
		{"vectors.npy", "", true, named(t, "float3"), dtype.Shape{6}},
		{"bf16_bits.npy", "", true, named(t, "bf16"), dtype.Shape{9}},
		{"bf16_untyped.npy", "", true, named(t, "bf16"), dtype.Shape{9}},
		{"aligned.npy", "", true, bodyType(t), dtype.Shape{50}},
		{"packed.npy", "", true, bodyType(t), dtype.Shape{50}},
		{"stored.npz", "cube", false, named(t, "i32"), cube},
		{"deflated.npz", "cube", false, named(t, "i32"), cube},
		{"deflated.npz", "fortran", false, named(t, "i32"), cube},
		{"deflated.npz", "large", false, named(t, "i64"), dtype.Shape{2200000}},
	}
	for version := 1; version <= 3; version++ {
		files = append(files, file{fmt.Sprintf("version%d.NPY", version), "", false, named(t, "f32"), dtype.Shape{5}})
	}
	for _, name := range []string{"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float16", "float32", "float64"} {
		for _, suffix := range []string{".npy", "_big.npy"} {
			files = append(files, file{name + suffix, "", false, named(t, name), dtype.Shape{3, 700}})
		}
	}
	for _, f := range files {
		t.Run(f.name+f.key, func(t *testing.T) {
			var want *dtype.Type
			if f.declared {
				want = f.t
			}
			got, err := Open(filepath.Join(folder, f.name), f.key, want)
			if err != nil {
				t.Fatal(err)
			}
			expected := counting(f.t, f.shape)
			if f.name == "aligned.npy" { // NumPy leaves padding as it finds it
				got = withoutPadding(t, got)
			}
			wantSame(t, got, expected)
		})
	}
	for name, says := range map[string]string{"pickled.npy": "pickled", "text.npy": "<U1", "bf16_untyped.npy": "`type`"} {
		_, err := Open(filepath.Join(folder, name), "", nil)
		testenv.WantJobError(t, err, name, says)
	}
}

func withoutPadding(t *testing.T, array *contents.Array) *contents.Array {
	whole, err := array.Whole()
	if err != nil {
		t.Fatal(err)
	}
	clean := make([]byte, len(whole))
	for start := 0; start < len(whole); start += array.Type.Size {
		for _, leaf := range array.Type.Leaves() {
			copy(clean[start+leaf.Offset:][:leaf.Kind.Size()], whole[start+leaf.Offset:])
		}
	}
	return contents.Held(array.Type, array.Shape, clean)
}

func TestSavedFilesLoadInNumPy(t *testing.T) {
	folder := t.TempDir()
	arrays := map[string]*contents.Array{
		"scalar.npy": counting(named(t, "f32"), nil),
		"empty.npy":  counting(named(t, "f32"), dtype.Shape{4, 0}),
		"bodies.npy": counting(bodyType(t), dtype.Shape{50}),
		"bare.bin":   counting(named(t, "i16"), dtype.Shape{400_000}),
	}
	for _, name := range []string{"i8", "i16", "i32", "i64", "u8", "u16", "u32", "u64", "f16", "f32", "f64", "bf16", "f8e4m3", "bool", "ptr", "int2"} {
		arrays[name+".npy"] = counting(named(t, name), dtype.Shape{3, 700})
	}
	for name, array := range arrays {
		if err := Save(filepath.Join(folder, name), array); err != nil {
			t.Fatal(err)
		}
	}
	runNumPy(t, folder, countingInPython+`
def same(name: str, want: np.ndarray) -> None:
    got = np.load(name + '.npy')
    assert got.dtype == want.dtype and got.shape == want.shape and (got == want).all(), (name, got, want)

n = counting(3, 700)
for name in 'i8 i16 i32 i64 u8 u16 u32 u64 f16 f32 f64'.split():
    same(name, n.astype(name[0] + str(int(name[1:]) // 8)))
same('bool', n % 2 == 1)
same('ptr', n.astype('u8'))
same('bf16', (n.astype('f4').view('u4') >> 16).astype('u2'))
same('int2', counting(3, 1400).astype('i4').view([('x', 'i4'), ('y', 'i4')]))
same('scalar', np.zeros((), 'f4'))
same('empty', np.zeros((4, 0), 'f4'))
same('bodies', bodies(body))
assert np.load('f8e4m3.npy').dtype == np.uint8 and np.load('f8e4m3.npy')[0, 1] == 0x38
assert (np.fromfile('bare.bin', '<i2') == counting(400000)).all()
`)
	if entries, _ := os.ReadDir(folder); len(entries) != len(arrays) {
		t.Errorf("%d files are left, for %d arrays", len(entries), len(arrays))
	}
}
