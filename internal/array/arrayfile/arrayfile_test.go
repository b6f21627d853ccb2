package arrayfile

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/testenv"
)

func npy(descr, shape string, dataBytes int) string {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s}\n", descr, shape)
	length := binary.LittleEndian.AppendUint16(nil, uint16(len(header)))
	return npyMagic + "\x01\x00" + string(length) + header + strings.Repeat("\x00", dataBytes)
}

func safetensors(header, data string) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + data
}

func npz(t testing.TB, method uint16, name, content string) string {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	entry, err := writer.CreateHeader(&zip.FileHeader{Name: name, Method: method})
	if err != nil {
		t.Fatal(err)
	}
	_, err = entry.Write([]byte(content))
	if err := errors.Join(err, writer.Close()); err != nil {
		t.Fatal(err)
	}
	return archive.String()
}

const twoTensors = `{"__metadata__": {"by": "hand"}, "w": {"dtype": "BF16", "shape": [1, 2], "data_offsets": [1, 5]},
	"bias": {"dtype": "U8", "shape": [], "data_offsets": [0, 1]}}  `

func TestBadFiles(t *testing.T) {
	good := npy("'<f4'", "(3,)", 12)
	tensor := func(entry string) string { return safetensors(`{"w": `+entry+`}`, "12345678") }
	for _, c := range []struct{ name, content, key, want, says string }{
		{"a.npy", good[:len(good)-1], "", "", "cut short"},
		{"a.npy", good[:20], "", "", "cut short"},
		{"a.npy", "", "", "", "cut short"},
		{"a.npy", "1,2,3\n4,5,6\n", "", "", "not a NumPy"},
		{"a.npy", npyMagic + "\x04\x00", "", "", "version is 4.0"},
		{"a.npy", npyMagic + "\x02\x00\xff\xff\xff\xff", "", "", "limit"},
		{"a.npy", good, "", "f64", "holds f32, and the array's type is f64"},
		{"a.npy", good, "", "u32", "holds f32"},
		{"a.npy", good, "", "float2", "holds f32"},
		{"a.npy", npy("'<f2'", "(3,)", 6), "", "bf16", "holds f16"},
		{"a.npy", npy("'<u2'", "(3,)", 6), "", "f16", "holds u16"},
		{"a.npy", good, "x", "", "no key"},
		{"a.npy", npy("'<f4'", "(1,1,1,1,1,1,1,1,1)", 4), "", "", "9 axes"},
		{"a.npy", npy("'<f4'", "(4294967296, 4294967296)", 0), "", "", "2^40"},
		{"a.npy", npy("'<f4'", "(0, 99999999999999999999999)", 0), "", "", "2^40"},
		{"a.npy", npy("'<f4'", "(-1,)", 0), "", "", "negative"},
		{"a.npy", npy("'<f4'", "(1.5,)", 8), "", "", "malformed"},
		{"a.npy", npy(strings.Repeat("[", 9000), "()", 0), "", "", "malformed"},
		{"a.npy", npy("__import__('os')", "()", 0), "", "", "malformed"},
		{"a.npy", npy("[('a', '|O')]", "()", 8), "", "", "pickled"},
		{"a.npy", npy("[('a', '<f4', (99999, 99999))]", "(0,)", 0), "", "", "limit"},
		{"a.npy", npy("[]", "(9,)", 0), "", "", "no fields"},
		{"a.npy", npy("[('x', '<f4'), ('x', '<f4')]", "()", 8), "", "", "two fields"},
		{"a.npy", npy("[('x', '<f4'), ('z', '<f4')]", "()", 8), "", "float2", "lack the .y"},
		{"a.npy", npy("[('x', '<f4'), ('y', '<i4')]", "()", 8), "", "float2", ".y holds i32"},
		{"a.npy", npy("[('x', '<f4'), ('y', '<f4'), ('z', '<f4')]", "()", 12), "", "float2", "3 numbers"},
		{"a.bin", "12345", "", "f32", "whole number"},
		{"a.raw", "1234", "", "", "`type`"},
		{"a.csv", "1", "", "", ".safetensors"},
		{"a.npz", good, "x", "", "not a NumPy .npz"},
		{"a.npz", npz(t, zip.Store, "x.npy", good), "", "", "the keys are: x"},
		{"a.npz", npz(t, zip.Store, "weights.npy", good), "wieghts", "", "the keys are: weights"},
		{"a.npz", npz(t, zip.Store, "x.npy", good[:len(good)-1]), "x", "", "cut short"},
		{"a.npz", npz(t, zip.Deflate, "x.npy", good[:len(good)-1]), "x", "", "cut short"},
		{"a.safetensors", safetensors(twoTensors, "12345"), "nothing", "", "the keys are: bias, w"},
		{"a.safetensors", safetensors(twoTensors, "1234"), "w", "", "cut short"},
		{"a.safetensors", safetensors(twoTensors, "")[:30], "w", "", "cut short"},
		{"a.safetensors", "version https://git-lfs", "w", "", "not a safetensors"},
		{"a.safetensors", safetensors("[1]", ""), "w", "", "malformed"},
		{"a.safetensors", tensor(`{"dtype": "F4", "shape": [1], "data_offsets": [0, 1]}`), "w", "", "whole bytes"},
		{"a.safetensors", tensor(`{"dtype": "F4", "shape": [], "data_offsets": [0, 1]}`), "w", "", "whole bytes"},
		{"a.safetensors", tensor(`{"dtype": "F6_E2M3", "shape": [4], "data_offsets": [0, 3]}`), "w", "", `"F6_E2M3"`},
		{"a.safetensors", tensor(`{"dtype": "F32", "shape": [2], "data_offsets": [0, 4]}`), "w", "", "needs 8"},
		{"a.safetensors", tensor(`{"dtype": "F32", "shape": [1], "data_offsets": [-4, 0]}`), "w", "", "malformed"},
	} {
		t.Run(c.says, func(t *testing.T) {
			want, _ := dtype.Named(c.want)
			_, err := Open(testenv.Write(t, t.TempDir(), c.name, c.content), c.key, want)
			testenv.WantJobError(t, err, c.name, c.says)
		})
	}
	_, err := Open(filepath.Join(t.TempDir(), "absent.npy"), "", nil)
	testenv.WantJobError(t, err, "absent.npy: no such file")
	_, err = Open(t.TempDir(), "", nil)
	testenv.WantJobError(t, err, "not a regular file")
}

func TestSafetensorsAndPython2Headers(t *testing.T) {
	got, err := Open(testenv.Write(t, t.TempDir(), "a.SafeTensors", safetensors(twoTensors, "\x07\x00\x00\x80\x3f")), "w", nil)
	if err != nil {
		t.Fatal(err)
	}
	wantSame(t, got, counting(named(t, "bf16"), dtype.Shape{1, 2}))
	if got, err = Open(testenv.Write(t, t.TempDir(), "a.npy", npy("u'<i8'", "(1L, 1L)", 8)), "", nil); err != nil {
		t.Fatal(err)
	}
	wantSame(t, got, counting(named(t, "i64"), dtype.Shape{1, 1}))
}

func TestBlockScaledTensors(t *testing.T) {
	path := testenv.Write(t, t.TempDir(), "a.safetensors", safetensors(`{"scales": {"dtype": "F8_E8M0", "shape": [2], "data_offsets": [0, 2]},
		"values": {"dtype": "F4", "shape": [2, 4], "data_offsets": [2, 6]}}`, "\x7f\x80\x10\x32\x54\x76"))
	for key, want := range map[string]*contents.Array{
		"scales": contents.Held(dtype.F8E8M0.Type(), dtype.Shape{2}, []byte{0x7F, 0x80}),
		"values": contents.Held(dtype.U8.Type(), dtype.Shape{2, 2}, []byte{0x10, 0x32, 0x54, 0x76}),
	} {
		got, err := Open(path, key, nil)
		if err != nil {
			t.Fatal(err)
		}
		wantSame(t, got, want)
	}
}

func TestDamagedArchiveIsNoticedWhenRead(t *testing.T) {
	archive := []byte(npz(t, zip.Deflate, "x.npy", npy("'<f4'", "(3,)", 12)))
	archive[bytes.Index(archive, []byte("PK\x01\x02"))+16]++ // the checksum
	array, err := Open(testenv.Write(t, t.TempDir(), "a.npz", string(archive)), "x", nil)
	if err == nil {
		_, err = array.Whole()
	}
	testenv.WantJobError(t, err, "a.npz", "damaged")
}

func TestRoundTripAndChange(t *testing.T) {
	for _, name := range []string{"new/folder/a.npy", "a.BIN"} {
		path := filepath.Join(t.TempDir(), name)
		array := counting(bodyType(t), dtype.Shape{20_001})
		var opened [2]*contents.Array
		err := Save(path, array)
		for n := 0; n < len(opened) && err == nil; n++ {
			opened[n], err = Open(path, "", array.Type)
		}
		if err != nil {
			t.Fatal(err)
		}
		wantSame(t, opened[0], array)
		if err := Save(path, opened[0]); err != nil {
			t.Fatalf("saving a file over itself: %v", err)
		}
		_, err = opened[1].Whole()
		testenv.WantJobError(t, err, name, "changed")
	}
}

type failingSource struct{ contents.Source }

func (f failingSource) Open(contents.Span) contents.Reader { return f }
func (failingSource) Read(int64, int) ([]byte, error)      { return nil, diag.New(diag.Job, "no value") }
func (failingSource) Close()                               {}

func TestFailedSaveLosesNothing(t *testing.T) {
	folder := t.TempDir()
	path := testenv.Write(t, folder, "a.npy", "precious")
	err := Save(path, &contents.Array{Type: named(t, "f32"), Shape: dtype.Shape{9}, Source: failingSource{}})
	testenv.WantJobError(t, err, "no value")
	kept, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(folder); string(kept) != "precious" || len(entries) != 1 {
		t.Errorf("the file holds %q, among %d", kept, len(entries))
	}
	array := counting(named(t, "f32"), nil)
	if err := Save(filepath.Join(path, "below.npy"), array); err == nil || diag.ClassOf(err) != diag.Machine {
		t.Errorf("saving below a file gave %v", err)
	}
	testenv.WantJobError(t, Save(filepath.Join(folder, "a.npz"), array), "only as .npy")
}

func TestSavedFileHasOrdinaryPermissions(t *testing.T) {
	folder := t.TempDir()
	saved, ordinary := filepath.Join(folder, "a.npy"), filepath.Join(folder, "ordinary")
	if err := errors.Join(Save(saved, counting(named(t, "u8"), nil)), os.WriteFile(ordinary, nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	got, _ := os.Stat(saved)
	if want, _ := os.Stat(ordinary); got.Mode() != want.Mode() {
		t.Errorf("got %v, want %v", got.Mode(), want.Mode())
	}
}

func TestFit(t *testing.T) {
	for _, c := range []struct {
		file, array dtype.Shape
		fits        bool
	}{
		{dtype.Shape{2, 3}, dtype.Shape{2, 3}, true}, {dtype.Shape{2, 3}, dtype.Shape{6}, true},
		{dtype.Shape{6}, dtype.Shape{3, 2}, true}, {nil, dtype.Shape{1, 1}, true},
		{dtype.Shape{2, 3}, dtype.Shape{3, 2}, false}, {dtype.Shape{7}, dtype.Shape{6}, false},
	} {
		if err := Fit("a.npy", &contents.Array{Shape: c.file}, c.array); (err == nil) != c.fits {
			t.Errorf("%s for %s: %v", c.file, c.array, err)
		}
	}
}

// FuzzOpen holds any bytes to an array of the promised size, or an error that names the file.
func FuzzOpen(f *testing.F) {
	extensions := []string{".npy", ".npz", ".safetensors"}
	nested := npy("[('a', '>i2', (2,)), ('', '|V4'), ('b', [('x', '<c8')])]", "(2, 1)", 32)
	f.Add(uint8(0), strings.Replace(nested, "False", "True ", 1))
	f.Add(uint8(1), npz(f, zip.Store, "w.npy", nested))
	f.Add(uint8(1), npz(f, zip.Deflate, "w.npy", nested))
	f.Add(uint8(2), safetensors(twoTensors, "12345"))
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, format uint8, content string) {
		extension, key := extensions[int(format)%len(extensions)], "w"
		if extension == ".npy" {
			key = ""
		}
		array, err := Open(testenv.Write(t, folder, "fuzzed"+extension, content), key, nil)
		if err == nil && array.Bytes() < 1<<24 {
			var whole []byte
			whole, err = array.Whole()
			if err == nil && int64(len(whole)) != array.Bytes() {
				t.Fatalf("got %d bytes of %d", len(whole), array.Bytes())
			}
		}
		if err != nil {
			testenv.WantJobError(t, err, "fuzzed"+extension)
		}
	})
}
