package fill_test

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/array/arrayfile"
	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/array/fill"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
)

var (
	float2, _ = dtype.Named("float2")
	body      = dtype.NewStruct("body", []dtype.Field{
		{Name: "alive", Type: dtype.Bool.Type()}, {Name: "pos", Type: float2}, {Name: "trail", Type: dtype.I16.Type(), Count: 2},
	})
	pair = dtype.NewStruct("pair", []dtype.Field{{Name: "of", Type: body, Count: 2}})
	wide = dtype.NewStruct("wide", []dtype.Field{{Name: "v", Type: dtype.F64.Type(), Count: 40}})

	u8, i32, f16, f32, ptr = dtype.U8.Type(), dtype.I32.Type(), dtype.F16.Type(), dtype.F32.Type(), dtype.Ptr.Type()
)

func jobWithA(t *testing.T) *job {
	j := newJob()
	j.add(t, "A", i32, 3, exprs("10", "20", "30"))
	return j
}

func TestValues(t *testing.T) {
	for _, c := range []struct {
		t      *dtype.Type
		values *plan.Values
		want   string
	}{
		{u8, expr("A[i] * 10"), "100 200 44"},
		{u8, expr("u8(-1)"), "255 255 255"},
		{f16, expr("2049 + 2 * i"), "2048 2052 2052"},
		{f16, expr("i * 1e5"), "0 inf inf"},
		{f32, expr("i - 1u"), "1.8446744e+19 0 1"},
		{dtype.Bool.Type(), expr("i * 256"), "0 1 1"},
		{i32, exprs("-1", "A[i] + i", "sum(A)"), "-1 21 60"},
		{body, mapping(field("trail", exprs("7", "i")), field("pos", mapping(field("y", expr("i / 2.0"))))), "0,0,0,7,0 0,0,0.5,7,1 0,0,1,7,2"},
		{body, mapping(field("trail", expr("A[i]")), field("pos", exprs("1", "2"))), "0,1,2,10,10 0,1,2,20,20 0,1,2,30,30"},
		{body, mapping(field("trail", expr("10 * i + item"))), "0,0,0,0,1 0,0,0,10,11 0,0,0,20,21"},
		{body, mapping(field("trail", expr("item ? A[item - 1] / item : -1"))), "0,0,0,-1,10 0,0,0,-1,10 0,0,0,-1,10"},
		{pair, mapping(field("of", mapping(field("pos", expr("item")), field("trail", expr("5 + item"))))), strings.Repeat(" 0,0,0,5,6,0,1,1,5,6", 3)[1:]},
		{float2, expr("i"), "0,0 1,1 2,2"},
		{float2, list(mapping(field("x", expr("5"))), mapping(), mapping(field("y", expr("A[i]")))), "5,0 0,0 0,30"},
		{ptr, list(pointer("A", ""), pointer("", ""), pointer("A", "3")), "1000 0 1012"},
		{ptr, pointer("A", "i"), "1000 1004 1008"},
	} {
		if got := strings.Join(show(t, jobWithA(t).add(t, "B", c.t, 3, c.values)), " "); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestAStructIsTakenWholeFromAnArray(t *testing.T) {
	bodies := mapping(field("trail", exprs("7", "i")), field("pos", mapping(field("y", expr("i + 1")))))
	for _, c := range []struct {
		t      *dtype.Type
		values *plan.Values
		want   string
	}{
		{body, expr("P[2 - i]"), "0,0,3,7,2 0,0,2,7,1 0,0,1,7,0"},
		{body, mapping(field("pos", expr("P[i].pos"))), "0,0,1,0,0 0,0,2,0,0 0,0,3,0,0"},
		{pair, mapping(field("of", expr("P[item + 1]"))), strings.Repeat(" 0,0,2,7,1,0,0,3,7,2", 3)[1:]},
		{float2, expr("P[0].pos"), "0,1 0,1 0,1"},
		{float2, expr("P[i].pos.y"), "1,1 2,2 3,3"},
	} {
		j := newJob()
		j.add(t, "P", body, 3, bodies)
		if got := strings.Join(show(t, j.add(t, "B", c.t, 3, c.values)), " "); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}

func TestAnArrayHidesItem(t *testing.T) {
	j := newJob()
	j.add(t, "item", i32, 1, expr("9"))
	if got := show(t, j.add(t, "B", body, 1, mapping(field("trail", expr("item")))))[0]; got != "0,0,0,9,9" {
		t.Errorf("got %s", got)
	}
}

func TestMistakes(t *testing.T) {
	for _, c := range []struct {
		t      *dtype.Type
		values *plan.Values
		says   string
	}{
		{u8, expr("255 + 1"), "256 is outside the range of u8, 0 to 255"},
		{u8, exprs("0", "-1", "0"), "u8(-1) is 255"},
		{f16, expr("1e5"), "outside the range of f16"},
		{dtype.Bool.Type(), expr("2"), "outside the range of bool"},
		{dtype.Bool.Type(), expr("i * 0.5"), "float"},
		{i32, expr("1.0"), "this is a float"},
		{i32, expr("floor(i)"), "i32(x)"},
		{i32, expr("B[i]"), "unknown name"},
		{i32, expr("A[i + 1]"), "i = 2"},
		{i32, exprs("0", "A[3 * i]", "0"), "i = 1"},
		{i32, exprs("1", "2"), "the list has 2 values, and the array has 3"},
		{i32, list(exprs("1"), expr("2"), expr("3")), "found a list"},
		{i32, mapping(), "no fields"},
		{i32, pointer("A", ""), "not ptr"},
		{body, mapping(field("trial", expr("1"))), `did you mean "trail"`},
		{body, mapping(field("trail", exprs("1"))), "the field trail has 2"},
		{body, mapping(field("trail", expr("item")), field("alive", expr("item"))), "only that field's formula"},
		{body, mapping(field("trail", expr("item * 40000"))), "40000 is outside the range of i16"},
		{body, mapping(field("pos", exprs("1"))), "float2 has 2 fields"},
		{ptr, pointer("a", ""), `did you mean "A"`},
		{ptr, pointer("A", "4"), "from 0 to 3"},
		{ptr, pointer("A", "1 - i"), "is -1 (at element i = 2)"},
	} {
		source, err := jobWithA(t).source(c.t, 3, c.values)
		if err == nil {
			err = contents.Copy(make([]byte, 3*c.t.Size), source, contents.Span{End: 3})
		}
		if err == nil || diag.ClassOf(err) != diag.Job || diag.All(err)[0].Pos != somewhere || !strings.Contains(err.Error(), c.says) {
			t.Errorf("got %v, want %q", err, c.says)
		}
	}
}

func TestReadsAndLeaves(t *testing.T) {
	values := list(mapping(field("trail", expr("A[0]")), field("alive", expr("A[1] > 0"))), mapping(field("pos", mapping(field("y", expr("1"))))), mapping())
	recipe, err := fill.Compile(values, jobWithA(t).scope(body, 3))
	if err != nil {
		t.Fatal(err)
	}
	if reads := recipe.Reads(); len(reads) != 1 || reads[0].Array != "A" {
		t.Errorf("reads %v", reads)
	}
	for element, want := range []string{".alive.trail[0].trail[1]", ".pos.y", ""} {
		var got string
		for _, leaf := range recipe.Leaves(int64(element)) {
			got += leaf.Path()
		}
		if got != want {
			t.Errorf("item %d names %q, want %q", element, got, want)
		}
	}
}

func TestLongArraysHaveZeroPadding(t *testing.T) {
	const count = 3*contents.Block + 5
	j, items := newJob(), list()
	whole(t, j.add(t, "dirt", wide, count, expr("-1 - i"))) // leaves used blocks behind
	want := make([]byte, count*body.Size)
	for i := range count {
		items.List = append(items.List, mapping(field("alive", expr("1")), field("trail", exprs("i", fmt.Sprint(-i)))))
		want[i*body.Size] = 1
		dtype.I16.StoreInts(want[i*body.Size+16:], []int64{int64(i), int64(-i)}, 2)
	}
	for _, values := range []*plan.Values{items, mapping(field("alive", expr("1")), field("trail", exprs("i", "-i")))} {
		if !bytes.Equal(whole(t, j.add(t, "B", body, count, values)), want) {
			t.Errorf("form %d gives other bytes", values.Form)
		}
	}
}

func TestRandomValuesDifferBetweenScalars(t *testing.T) {
	random := expr("uniform(0, 1)")
	for _, values := range []*plan.Values{random, list(random, mapping(field("v", random)))} {
		scalars := strings.Split(strings.Join(show(t, newJob().add(t, "B", wide, 2, values)), ","), ",")
		slices.Sort(scalars)
		if len(slices.Compact(scalars)) != 80 {
			t.Errorf("form %d repeats a value", values.Form)
		}
	}
}

func TestUnwantedElementsRaiseNoError(t *testing.T) {
	for _, values := range []*plan.Values{expr("A[i + 2]"), exprs("30", "A[3]", "1 / (i - 2)")} {
		source, err := jobWithA(t).source(i32, 3, values)
		if err != nil {
			t.Fatal(err)
		}
		reader := source.Reader(contents.Span{End: 3})
		if block, err := reader.ReadWanted(0, 3, []bool{true, false, false}); err != nil || dtype.I32.Format(block) != "30" {
			t.Errorf("got % X, %v", block, err)
		}
		reader.Close()
	}
}

func TestFiles(t *testing.T) {
	j, path := jobWithA(t), filepath.Join(t.TempDir(), "a.npy")
	values := &plan.Values{Form: plan.FromFile, Pos: somewhere, File: &plan.File{Path: path}}
	refused := func(elements *dtype.Type, count int64) {
		t.Helper()
		if _, err := j.source(elements, count, values); err == nil || diag.All(err)[0].Pos != somewhere || !strings.Contains(err.Error(), "a.npy") {
			t.Errorf("got %v", err)
		}
	}
	refused(i32, 3)
	if err := arrayfile.Save(path, j.Arrays["A"]); err != nil {
		t.Fatal(err)
	}
	refused(i32, 4)
	refused(f32, 3)
	if got := show(t, j.add(t, "B", i32, 3, values)); !slices.Equal(got, []string{"10", "20", "30"}) {
		t.Errorf("got %v", got)
	}
}

func TestPoisonRepeatsFromTheArraysStart(t *testing.T) {
	uchar3, _ := dtype.Named("uchar3")
	for _, elements := range []*dtype.Type{u8, uchar3, f32, body} {
		span := contents.Span{First: 7, End: 2500}
		got, want := make([]byte, int(span.End-span.First)*elements.Size), bytes.Repeat([]byte{0xF5, 0x7F}, 1250*elements.Size)
		if err := contents.Copy(got, fill.Poison(elements), span); err != nil || !bytes.Equal(got, want[7*elements.Size:]) {
			t.Errorf("%s: got % X..., %v", elements.Name, got[:8], err)
		}
	}
}
