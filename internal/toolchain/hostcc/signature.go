package hostcc

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gpujob/gpujob/internal/array/dtype"
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/codeobject"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

// describe fills in an image's kernels and globals from the tables that entry.h has the compiler make.
func (w *wanted) describe(o *object, image *device.Image) error {
	image.Kernels, image.Globals = map[string]*device.Signature{}, map[string]*device.Global{}
	for at, n := range w.names {
		suffix := "_" + strconv.Itoa(at)
		if n.IsKernel {
			signature, err := signatureOf(o, n, suffix)
			if err != nil {
				return err
			}
			image.Kernels[n.Text] = signature
			continue
		}
		facts := o.words("gpujob_global" + suffix)
		if len(facts) != 3 || o.referent("gpujob_global"+suffix) == "" {
			return diag.At(n.Pos, "%q is not a __device__ or __constant__ variable", n.Text)
		}
		image.Globals[n.Text] = &device.Global{Name: n.ID, Symbol: "gpujob_global" + suffix, Bytes: facts[1], ReadOnly: facts[2] != 0, Indirect: true}
	}
	backend.PlaceFields(image, w.fields, o.words("gpujob_fields"))
	return nil
}

func signatureOf(o *object, n backend.Name, suffix string) (*device.Signature, error) {
	symbol := "gpujob_kernel" + suffix
	params, err := codeobject.ParamTypes(o.referent("gpujob_signature" + suffix))
	table := o.words("gpujob_parameters" + suffix)
	const columns = 6
	if err != nil || len(table) != (len(params)+1)*columns {
		return nil, diag.At(n.Pos, "cannot tell the parameters of kernel %q", n.Text)
	}
	declared := slices.DeleteFunc(n.Declarations(), func(k kernelsource.Kernel) bool { return len(k.Params) != len(params) })
	for at := range params {
		row, param := table[at*columns:], &params[at]
		param.CType, param.Align, param.PointeeSize = spellTypes(param.CType), int(row[4]), int(row[5])
		param.Offset, param.Size, param.Kind, param.Pointee = int(row[0]), int(row[1]), cmp.Or(kindOf(row[2]), dtype.Struct), kindOf(row[3])
		if param.Pointee == dtype.I8 || param.Pointee == dtype.U8 {
			param.Pointee = dtype.None
		}
		if len(declared) == 1 {
			param.Name, param.Restrict = declared[0].Params[at].Name, declared[0].Params[at].Restrict
		}
	}
	resources := device.Resources{Registers: device.Unknown, LocalBytes: device.Unknown, MaxThreads: device.Unknown, SharedBytes: o.staticShared(symbol)}
	if bounds := o.words("gpujob_bounds" + suffix); len(bounds) == 1 && bounds[0] > 0 {
		resources.MaxThreads = bounds[0]
	}
	return &device.Signature{Name: n.ID, Symbol: symbol, Params: params, Resources: resources, SyncsGrid: len(declared) == 1 && declared[0].SyncsGrid}, nil
}

// kindOf reads a result of entry.h's kind_of.
func kindOf(code int64) dtype.Kind {
	family := map[int64][]dtype.Kind{
		'i': {dtype.I8, dtype.I16, dtype.I32, dtype.I64}, 'u': {dtype.U8, dtype.U16, dtype.U32, dtype.U64},
		'f': {dtype.F32, dtype.F64}, 'h': {dtype.F16}, 'g': {dtype.BF16}, 'b': {dtype.Bool}, 'p': {dtype.Ptr},
	}[code>>8]
	if n := slices.IndexFunc(family, func(k dtype.Kind) bool { return int64(k.Size()) == code&0xFF }); n >= 0 {
		return family[n]
	}
	return dtype.None
}

// spellTypes gives the prelude's types the names that users know them by.
func spellTypes(text string) string {
	vector := regexp.MustCompile(`HIP_vector_type<([a-z ]+), (\d)u?>`)
	text = vector.ReplaceAllStringFunc(text, func(written string) string {
		match := vector.FindStringSubmatch(written)
		return strings.NewReplacer("unsigned ", "u", " ", "").Replace(match[1]) + match[2]
	})
	return strings.NewReplacer("__hip_bfloat16", "__nv_bfloat16", "gpujob__", "").Replace(text)
}
