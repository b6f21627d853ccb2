package dtype

import "math"

// LoadFloats reads len(to) scalars that lie stride bytes apart, each as the nearest float64.
func (k Kind) LoadFloats(to []float64, from []byte, stride int) {
	switch {
	case k == F32:
		load32(to, from, stride)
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
	switch k {
	case F32:
		store32(to, from, stride)
	case F64:
		for n, v := range from {
			little.PutUint64(to[n*stride:], encode64(v))
		}
	case F16, BF16:
		for n, v := range from {
			little.PutUint16(to[n*stride:], uint16(floatFormats[k].encode(v)))
		}
	default:
		for n, v := range from {
			k.Store(to[n*stride:], Float(v))
		}
	}
}

// load32 and store32 leave NaNs to software, since the processor would change a signalling one.
func load32(to []float64, from []byte, stride int) {
	n := 0
	if stride == 4 {
		n = loadPacked32(to, from[:4*len(to)])
	}
	for ; n < len(to); n++ {
		code := little.Uint32(from[n*stride:])
		to[n] = float64(math.Float32frombits(code))
		if math.IsNaN(to[n]) {
			to[n] = floatFormats[F32].decode(uint64(code))
		}
	}
}

func store32(to []byte, from []float64, stride int) {
	n := 0
	if stride == 4 {
		n = storePacked32(to[:4*len(from)], from)
	}
	for ; n < len(from); n++ {
		code := math.Float32bits(float32(from[n]))
		if math.IsNaN(from[n]) {
			code = uint32(floatFormats[F32].encode(from[n]))
		}
		little.PutUint32(to[n*stride:], code)
	}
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
	if stride == 4 {
		done := 0
		switch k {
		case I32, U32:
			done = storeInts32(to[:4*len(from)], from)
		case F32:
			done = storeIntsAsFloats32(to[:4*len(from)], from)
		}
		to, from = to[4*done:], from[done:]
	}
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
