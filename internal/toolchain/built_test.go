package toolchain

import (
	"os"
	"runtime"
	"testing"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/testenv"
)

func TestALargeFileOfAnotherKindIsRefusedFromItsStart(t *testing.T) {
	for _, c := range []struct {
		kind              plan.ModuleKind
		name, start, want string
	}{
		{plan.Binary, "big.bin", "", "not built GPU code"},
		{plan.Binary, "big.bin", "\x7fELF", "not 64-bit"},
		{plan.Binary, "big.ptx", ".version 8.0\n", "no .target"},
		{plan.Library, "big.so", "", "not a shared library"},
		{plan.Library, "big.hip", "", "not text"},
		{plan.IR, "big.bc", "", "not text"},
		{plan.Asm, "big.s", "", "not text"},
	} {
		p := newProject(t)
		p.write(c.name, c.start)
		p.must(os.Truncate(c.name, 64<<20))
		p.module.Kind, p.module.Files[0].Text = c.kind, c.name
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := p.process().Build(p.module, p.target)
		runtime.ReadMemStats(&after)
		testenv.WantJobError(t, err, c.want)
		if taken := after.TotalAlloc - before.TotalAlloc; taken > 16<<20 {
			t.Errorf("%s %s took %d bytes", c.kind, c.name, taken)
		}
	}
}
