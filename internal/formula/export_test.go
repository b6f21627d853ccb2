package formula

import "github.com/gpujob/gpujob/internal/formula/matmul"

// Tabulating changes when and how tables are made, until its result is called.
func Tabulating(work float64, slab int64, kernel *matmul.Kernel) (undo func()) {
	oldWork, oldSlab, oldKernel := leastWork, slabValues, productKernel
	leastWork, slabValues, productKernel = work, slab, kernel
	return func() { leastWork, slabValues, productKernel = oldWork, oldSlab, oldKernel }
}

// Tables lists how each of the formula's own tables is computed.
func (b *Bound) Tables() (ways []string) {
	for index := range b.tables {
		if way := b.table(index).computed(); way != never {
			ways = append(ways, string(way))
		}
	}
	return ways
}
