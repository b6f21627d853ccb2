package dtype

import "math"

// LoadFloats reads len(to) scalars that lie stride bytes apart, each as the nearest float64.
func (k Kind) LoadFloats(to []float64, from []byte, stride int) {
	switch {
	case k == F32:
		for n := loadPacked32(to, from, stride); n < len(to); n++ {
			to[n] = widen32(little.Uint32(from[n*stride:]))
		}
	case k == F64:
		for n := range to {
			to[n] = math.Float64frombits(little.Uint64(from[n*stride:]))
		}
	case k == F16 || k == BF16:
		for n := range to {
			to[n] = floatFormats[k].decode(uint64(little.Uint16(from[n*stride:])))
		}
	case k.IsFloat():
		for n := range to {
			to[n] = floatFormats[k].decode(uint64(from[n*stride]))
		}
	default:
		for n := range to {
			to[n] = k.Load(from[n*stride:]).Float()
		}
	}
}

// StoreFloats is Store for each of from, stride bytes apart.
func (k Kind) StoreFloats(to []byte, from []float64, stride int) {
	switch {
	case k == F32:
		for n := storePacked32(to, from, stride); n < len(from); n++ {
			little.PutUint32(to[n*stride:], narrow32(from[n]))
		}
	case k == F64:
		for n, v := range from {
			little.PutUint64(to[n*stride:], encode64(v))
		}
	case k == F16 || k == BF16:
		for n, v := range from {
			little.PutUint16(to[n*stride:], uint16(floatFormats[k].encode(v)))
		}
	default:
		for n, v := range from {
			k.Store(to[n*stride:], Float(v))
		}
	}
}

// widen32 and narrow32 leave NaNs to software, since the processor would change a signalling one.
func widen32(code uint32) float64 {
	if v := math.Float32frombits(code); v == v {
		return float64(v)
	}
	return floatFormats[F32].decode(uint64(code))
}

func narrow32(v float64) uint32 {
	if v == v {
		return math.Float32bits(float32(v))
	}
	return uint32(floatFormats[F32].encode(v))
}

// loadPacked32 converts adjacent f32s four at a time until it meets a NaN, and returns how many it did.
func loadPacked32(to []float64, from []byte, stride int) (done int) {
	for ; stride == 4 && done+4 <= len(to); done += 4 {
		in, out := (*[16]byte)(from[4*done:4*done+16]), (*[4]float64)(to[done:done+4])
		a, b := math.Float32frombits(little.Uint32(in[0:])), math.Float32frombits(little.Uint32(in[4:]))
		c, d := math.Float32frombits(little.Uint32(in[8:])), math.Float32frombits(little.Uint32(in[12:]))
		if sum := (a + b) + (c + d); sum != sum {
			break
		}
		out[0], out[1], out[2], out[3] = float64(a), float64(b), float64(c), float64(d)
	}
	return done
}

// storePacked32 is the reverse of loadPacked32.
func storePacked32(to []byte, from []float64, stride int) (done int) {
	for ; stride == 4 && done+4 <= len(from); done += 4 {
		in, out := (*[4]float64)(from[done:done+4]), (*[16]byte)(to[4*done:4*done+16])
		a, b, c, d := in[0], in[1], in[2], in[3]
		if sum := (a + b) + (c + d); sum != sum {
			break
		}
		little.PutUint32(out[0:], math.Float32bits(float32(a)))
		little.PutUint32(out[4:], math.Float32bits(float32(b)))
		little.PutUint32(out[8:], math.Float32bits(float32(c)))
		little.PutUint32(out[12:], math.Float32bits(float32(d)))
	}
	return done
}

// LoadInts reads len(to) scalars that lie stride bytes apart. Signed integers keep their sign; for any other kind,
// floats included, the result is the bit pattern.
func (k Kind) LoadInts(to []int64, from []byte, stride int) {
	switch k.Size() {
	case 1:
		for n := range to {
			to[n] = int64(from[n*stride])
		}
	case 2:
		for n := range to {
			to[n] = int64(little.Uint16(from[n*stride:]))
		}
	case 4:
		for n := range to {
			to[n] = int64(little.Uint32(from[n*stride:]))
		}
	default:
		for n := range to {
			to[n] = int64(little.Uint64(from[n*stride:]))
		}
		return
	}
	if k.IsSigned() {
		sign := int64(1) << (8*k.Size() - 1)
		for n, v := range to {
			to[n] = (v ^ sign) - sign
		}
	}
}

// StoreInts is Store for each of from, as a signed integer, stride bytes apart.
func (k Kind) StoreInts(to []byte, from []int64, stride int) {
	switch k {
	case I8, U8:
		for n, v := range from {
			to[n*stride] = byte(v)
		}
	case I16, U16:
		for n, v := range from {
			little.PutUint16(to[n*stride:], uint16(v))
		}
	case I32, U32:
		for n, v := range from {
			little.PutUint32(to[n*stride:], uint32(v))
		}
	case I64, U64, Ptr:
		for n, v := range from {
			little.PutUint64(to[n*stride:], uint64(v))
		}
	case F32:
		for n, v := range from {
			little.PutUint32(to[n*stride:], math.Float32bits(float32(v)))
		}
	case F64:
		for n, v := range from {
			little.PutUint64(to[n*stride:], math.Float64bits(float64(v)))
		}
	default:
		for n, v := range from {
			k.Store(to[n*stride:], Int(v))
		}
	}
}
