package headers

import "strings"

// collectiveHeaders are those of CUB's and hipCUB's headers that gpujob can stand for, less the library and the extension.
const collectiveHeaders = `block/block_load block/block_reduce block/block_scan block/block_store warp/warp_load warp/warp_reduce
	warp/warp_scan warp/warp_store thread/thread_operators config util_ptx util_type`

func libraryHeaders(library, extension string) []string {
	var names []string
	for _, name := range append(strings.Fields(collectiveHeaders), library) {
		names = append(names, library+"/"+name+extension)
	}
	return names
}

// CUB is namespace cub. It waits to be included, since a port may give that name to hipCUB.
func CUB() Part {
	return Part{Header: "cub.h", When: Never, StandsFor: append(libraryHeaders("cub", ".cuh"), "cub/version.cuh")}
}

// HipCUB is namespace hipcub.
func HipCUB() Part {
	return Part{Header: "hipcub.h", When: Never, StandsFor: libraryHeaders("hipcub", ".hpp")}
}

// CUDAFunctional is libcu++'s function objects, which CUB's headers bring with them.
func CUDAFunctional() Part {
	return Part{
		Header: "cuda_functional.h", When: "cuda", Pattern: `\bcuda\s*::\s*(std\s*::|maximum|minimum)`,
		StandsFor: []string{"cuda/functional", "cuda/std/functional"},
	}
}

// Collectives is gpujob's own CUB in both spellings, for a toolkit that has neither.
func Collectives() []Part {
	return []Part{{Header: "collectives.h", When: "(hip)?cub"}, CUB(), HipCUB()}
}
