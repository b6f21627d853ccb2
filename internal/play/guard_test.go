package play

import (
	"bytes"
	"math"
	"slices"
	"testing"

	"github.com/gpujob/gpujob/internal/array/dtype"
)

func TestGuardBandsShowWhatAnOverrunDoes(t *testing.T) {
	quietBit := map[dtype.Kind]uint{dtype.F16: 9, dtype.BF16: 6, dtype.F32: 22, dtype.F64: 51}
	for _, name := range []string{"u8", "i32", "bool", "f8e5m2", "f16", "bf16", "f32", "f64", "float3"} {
		of, _ := dtype.Named(name)
		var firstElements [][]byte
		for ordinal := range 50 {
			band := guardBytes(of, ordinal, 1)
			if len(band) < 4096 || len(band)%of.Size != 0 || slices.ContainsFunc(band, func(b byte) bool { return b <= 1 || b == 0xFF }) {
				t.Fatalf("%s: a band of %d bytes is short, or holds 0, 1 or 0xFF", name, len(band))
			}
			if slices.ContainsFunc(firstElements, func(other []byte) bool { return bytes.Equal(other, band[:of.Size]) }) {
				t.Errorf("%s: the band of buffer %d begins as an earlier one does", name, ordinal)
			}
			firstElements = append(firstElements, band[:of.Size])
			kind := of.Leaves()[0].Kind
			bit, isWideFloat := quietBit[kind]
			for at := 0; isWideFloat && at < len(band); at += kind.Size() {
				if !math.IsNaN(kind.Load(band[at:]).Float()) || band[at+int(bit/8)]>>(bit%8)&1 != 0 {
					t.Fatalf("%s: % x is not a signalling NaN", name, band[at:at+kind.Size()])
				}
			}
		}
	}
}
