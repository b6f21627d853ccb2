// Package triton reads the files that Triton leaves beside a compiled kernel: the JSON, which says how to launch it, and
// the .ttir, which gives its parameters.
package triton

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/userfile"
)

const (
	groupPrefix   = "__grp__"
	mostTextBytes = 256 << 20
)

// Kernel is a compiled kernel, as its JSON describes it.
type Kernel struct {
	plan.FixedLaunch
	Vendor               device.Kind
	IRPath, BinaryPath   string
	scratch, scratchUnit int64 // the bytes of global memory that each block needs, and their alignment
}

// metadata is the keys of the JSON that bear on a launch. Each version of Triton has only some of them.
type metadata struct {
	Name   string `json:"name"`
	Target struct {
		Backend  device.Kind `json:"backend"`
		WarpSize int32       `json:"warp_size"`
	} `json:"target"`
	WarpSize        int32              `json:"warp_size"`
	Warps           int32              `json:"num_warps"` // those that warp specialisation adds are among them
	Shared          *int64             `json:"shared"`
	Blocks          *int32             `json:"num_ctas"`
	Cluster         []int32            `json:"cluster_dims"`
	Cooperative     bool               `json:"launch_cooperative_grid"`
	Scratch         int32              `json:"global_scratch_size"`
	ScratchAlign    int32              `json:"global_scratch_align"`
	ProfileScratch  int64              `json:"profile_scratch_size"`
	Instrumentation string             `json:"instrumentation_mode"`
	Descriptors     []descriptorLayout `json:"tensordesc_meta"`
}

// descriptorLayout is a tensor descriptor that became a tensor map.
type descriptorLayout struct {
	Box     []int64 `json:"block_size"`
	Swizzle uint8   `json:"swizzle"`
}

// swizzleBytes is keyed by the driver's CUtensorMapSwizzle.
var swizzleBytes = map[uint8]int64{1: 32, 2: 64, 3: 128}

// Read reads a kernel's JSON, and checks that the files which belong beside it are there. An error has a position
// only if it lies at one place in the JSON.
func Read(path string) (*Kernel, error) {
	folder, file := filepath.Split(path)
	if own, isGroup := strings.CutPrefix(file, groupPrefix); isGroup {
		return nil, diag.New(diag.Job, "%s is only Triton's list of a kernel's files", path).WithHint("name %s", folder+own)
	}
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	var m metadata
	if err := json.Unmarshal(text, &m); err != nil {
		return nil, malformed(path, text, err)
	}
	if err := m.check(path); err != nil {
		return nil, err
	}
	stem := strings.TrimSuffix(path, filepath.Ext(path))
	k := &Kernel{
		FixedLaunch: plan.FixedLaunch{
			Kernel: m.Name, Threads: int64(m.Warps) * int64(m.warpSize()), Shared: *m.Shared, Cluster: m.cluster(), Cooperative: m.Cooperative,
		},
		Vendor: m.Target.Backend, IRPath: stem + ".ttir", BinaryPath: stem + binaryEndings[m.Target.Backend],
		scratch: int64(m.Scratch), scratchUnit: int64(m.ScratchAlign),
	}
	for _, d := range m.Descriptors {
		k.TensorMaps = append(k.TensorMaps, plan.Tiling{Box: d.Box, Swizzle: swizzleBytes[d.Swizzle]})
	}
	if isMissing(k.BinaryPath) {
		return nil, diag.New(diag.Job, "cannot read %s, which has the kernel's code: no such file", k.BinaryPath).
			WithHint("copy the kernel's whole folder from Triton's cache")
	}
	if isMissing(k.IRPath) {
		return nil, diag.New(diag.Job, "cannot read %s, which has the kernel's parameters: no such file", k.IRPath).
			WithHint("copy the kernel's whole folder from Triton's cache; Triton writes no .ttir for Gluon, or with TRITON_STORE_BINARY_ONLY")
	}
	return k, nil
}

var binaryEndings = map[device.Kind]string{device.CUDA: ".cubin", device.HIP: ".hsaco"}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

func readText(path string) ([]byte, error) {
	text, err := userfile.Read(path, mostTextBytes)
	if err != nil {
		return nil, diag.New(diag.Job, "cannot read %s: %v", path, err)
	}
	return bytes.TrimPrefix(text, []byte("\ufeff")), nil
}

const whichFile = "name the KERNEL.json that lies beside KERNEL.ttir in Triton's cache, from Triton 3 or later"

func malformed(path string, text []byte, err error) error {
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return diag.At(positionOf(path, text, int(wrong.Offset)-1), "this is not Triton's description of a kernel: %s cannot be this %s",
			cmp.Or(wrong.Field, "the whole"), wrong.Value).WithHint(whichFile)
	}
	pos := diag.Pos{File: path}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		pos = positionOf(path, text, int(syntax.Offset)-1)
	}
	return diag.At(pos, "the file is not JSON: %v", err).WithHint(whichFile)
}

func positionOf(path string, text []byte, offset int) diag.Pos {
	before := text[:min(max(offset, 0), len(text))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return diag.Pos{File: path, Line: bytes.Count(before, []byte("\n")) + 1, Column: utf8.RuneCount(line) + 1}
}

func (m *metadata) warpSize() int32 { return cmp.Or(m.WarpSize, m.Target.WarpSize) }

func (m *metadata) check(path string) error {
	lacks := func(what string) error {
		return diag.New(diag.Job, "%s is not Triton's description of a kernel: it needs %s", path, what).WithHint(whichFile)
	}
	switch {
	case m.Name == "":
		return lacks("a `name`")
	case m.Target.Backend == "":
		return lacks("a `target`")
	case binaryEndings[m.Target.Backend] == "":
		return diag.New(diag.Job, "%s is for Triton's backend %q, and gpujob runs those for cuda and hip", path, m.Target.Backend)
	case m.Warps < 1 || m.warpSize() < 1:
		return lacks("a `num_warps` and a `warp_size` of 1 or more")
	case m.Shared == nil || *m.Shared < 0 || m.Scratch < 0:
		return lacks("a `shared` and a `global_scratch_size` of 0 or more")
	case m.Blocks != nil && *m.Blocks < 1 || m.Cluster != nil && (len(m.Cluster) != len(device.Dim3{}) || slices.Min(m.Cluster) < 1):
		return lacks("a `num_ctas` and three `cluster_dims` of 1 or more")
	case m.ProfileScratch != 0 || m.Instrumentation != "":
		return diag.New(diag.Job, "%s is for an instrumented kernel, which needs memory that only Triton's own tools provide", path).
			WithHint("compile it without Proton's instrumentation or TRITON_INSTRUMENTATION_MODE")
	}
	return nil
}

// cluster returns the blocks that make up one program, or nil for one. Later versions put them all along x.
func (m *metadata) cluster() []int64 {
	switch {
	case m.Blocks == nil || *m.Blocks == 1:
		return nil
	case m.Cluster == nil:
		return []int64{int64(*m.Blocks), 1, 1}
	}
	return []int64{int64(m.Cluster[0]), int64(m.Cluster[1]), int64(m.Cluster[2])}
}
