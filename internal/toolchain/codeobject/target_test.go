package codeobject

import (
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/testenv"
)

func assumed(t testing.TB, arch string) device.Info {
	t.Helper()
	info, err := device.Assumed(arch)
	if err != nil {
		t.Fatal(err)
	}
	return info
}

func TestFor(t *testing.T) {
	amd := func(flags ...uint32) []byte {
		var entries []Entry
		for _, one := range flags {
			entries = append(entries, Entry{"any", writeAMD(t, one)})
		}
		return Bundle(entries)
	}
	const gfx1100 = 0x41
	nvidia := writeFatbin(t, 0, writePTX("sm_75"), writeCubin(t, 80), writeCubin(t, 86), writePTX("sm_80"))
	for _, c := range []struct {
		file                 []byte
		device, want, refuse string
	}{
		{file: amd(gfx1030, gfx90a), device: "gfx90a:sramecc+:xnack-", want: "gfx90a"},
		{file: amd(gfx90a, gfx90aXnack), device: "gfx90a:xnack+", want: "gfx90a:xnack+"},
		{file: amd(gfx90aXnack), device: "gfx90a", want: "gfx90a:xnack+"},
		{file: amd(gfx90aXnack), device: "gfx90a:xnack-", refuse: "no code for gfx90a:xnack-; it holds gfx90a:xnack+"},
		{file: amd(gfx11Generic, gfx1100), device: "gfx1100", want: "gfx1100"},
		{file: amd(gfx11Generic, gfx1100), device: "gfx1151", want: "gfx11-generic"},
		{file: amd(gfx11Generic, gfx1030), device: "gfx1200", refuse: "it holds gfx11-generic, gfx1030"},
		{file: amd(gfx90a), device: "sm_90", refuse: "give cuda a module of its own"},
		{file: nvidia, device: "sm_89", want: "sm_86"},
		{file: nvidia, device: "sm_80", want: "sm_80"},
		{file: nvidia, device: "sm_120", want: "sm_80 PTX"},
		{file: nvidia, device: "sm_70", refuse: "it holds sm_75 PTX, sm_80, sm_86, sm_80 PTX"},
		{file: writeCubin(t, 80), device: "sm_90", refuse: "no code for sm_90"},
		{file: writeCubin(t, 0x800|90), device: "sm_90", want: "sm_90a"},
		{file: writePTX("sm_90a"), device: "sm_100", refuse: "it holds sm_90a PTX"},
		{file: writePTX("sm_100f"), device: "sm_103", want: "sm_100f PTX"},
		{file: writePTX("sm_100f"), device: "sm_120", refuse: "no code for sm_120"},
		{file: writeLibrary(t, ".hip_fatbin", amd(gfx90a), amd(gfx1030, gfx90a)), device: "gfx90a", want: "gfx90a"},
		{file: writeLibrary(t, ".hip_fatbin", amd(gfx90a), amd(gfx1030, gfx90a)), device: "gfx1030", refuse: "part of the shared library"},
		{file: writeLibrary(t, ".hip_fatbin", amd(gfx90a)), device: "cpu", refuse: "no code for cpu"},
		{file: writeLibrary(t, ".data"), device: "gfx90a", refuse: "holds no GPU code"},
	} {
		object, err := mustParse(t, c.file).For(assumed(t, c.device))
		if c.refuse != "" {
			testenv.WantJobError(t, err, c.refuse)
		} else if err != nil || object.Target() != c.want {
			t.Errorf("for %s got %+v, %v; want %s", c.device, object, err, c.want)
		}
	}
}
