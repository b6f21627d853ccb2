package matmul

// tileRows is the height of the tile that a kernel keeps in registers.
const tileRows = 6

// tileFunc sums products from 0, for each element of a tile, and adds that sum to the element in c. a is tileRows rows of
// terms. b is a row of the tile's width for each term, and has at least one.
type tileFunc func(c []float64, cStride int, a []float64, aStride int, b []float64)

// Kernel is the inner loop for one kind of processor.
type Kernel struct {
	Name           string
	width          int // of a tile
	fused, unfused tileFunc
}

// Kernels lists those that this processor can run, the fastest first.
var Kernels = append(vectorKernels(), &Kernel{"portable", portableWidth, portableTile, portableTile})

const portableWidth = 4

// portableTile rounds each product with a conversion, which stops the compiler from fusing it into the sum.
func portableTile(c []float64, cStride int, a []float64, aStride int, b []float64) {
	terms := len(b) / portableWidth
	for row := 0; row < tileRows; row += 2 {
		var s0, s1, s2, s3, t0, t1, t2, t3 float64
		upper, lower := a[row*aStride:][:terms], a[(row+1)*aStride:][:terms]
		for k, x := range upper {
			y, v := lower[k], (*[portableWidth]float64)(b[k*portableWidth:])
			s0, s1, s2, s3 = s0+float64(x*v[0]), s1+float64(x*v[1]), s2+float64(x*v[2]), s3+float64(x*v[3])
			t0, t1, t2, t3 = t0+float64(y*v[0]), t1+float64(y*v[1]), t2+float64(y*v[2]), t3+float64(y*v[3])
		}
		s, t := (*[portableWidth]float64)(c[row*cStride:]), (*[portableWidth]float64)(c[(row+1)*cStride:])
		s[0], s[1], s[2], s[3] = s[0]+s0, s[1]+s1, s[2]+s2, s[3]+s3
		t[0], t[1], t[2], t[3] = t[0]+t0, t[1]+t1, t[2]+t2, t[3]+t3
	}
}
