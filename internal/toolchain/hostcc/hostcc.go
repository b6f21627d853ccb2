// Package hostcc builds kernels for the cpu device with the machine's C++ compiler.
package hostcc

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/kernelsource"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// Backend builds modules for the cpu device.
type Backend struct{}

// New returns the backend.
func New() *Backend { return &Backend{} }

// Identity implements backend.Backend.
func (b *Backend) Identity(*backend.Request) (string, error) { panic("contract") }

// Platform implements backend.Backend.
func (b *Backend) Platform(*backend.Request) kernelsource.Platform { panic("contract") }

// Build implements backend.Backend.
func (b *Backend) Build(*backend.Request) (*backend.Output, error) { panic("contract") }

// EmitLibrary builds a shared library for `gpujob build`.
func (b *Backend) EmitLibrary(*backend.Request, []device.Info) ([]byte, error) { panic("contract") }
