package gpu

import "testing"

func TestPick(t *testing.T) {
	for _, test := range []struct {
		list  string
		set   bool
		index int
		want  string
	}{
		{"", false, 3, "3"},
		{"", true, 0, "-1"},
		{"4, 2", true, 1, "2"},
		{"4,2", true, 2, "-1"},
		{"4,4,2", true, 1, "2"},
		{"4,-1,2", true, 1, "-1"},
		{"NoDevFiles", true, 0, "-1"},
		{"GPU-8932f937,MIG-c7384736", true, 1, "MIG-c7384736"},
	} {
		if got := Pick(test.list, test.set, test.index); got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}
