// Package amdcc builds modules for GPUs.
package amdcc

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/kernelsource"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// Backend implements backend.Backend.
type Backend struct{}

// New returns the backend. It loads nothing.
func New() *Backend { return &Backend{} }

// Identity implements backend.Backend.
func (*Backend) Identity(*backend.Request) (string, error) { panic("contract") }

// Platform implements backend.Backend.
func (*Backend) Platform(*backend.Request) kernelsource.Platform { panic("contract") }

// Build implements backend.Backend.
func (*Backend) Build(*backend.Request) (*backend.Output, error) { panic("contract") }

// Emit returns a module's "code", "ir" or "asm" for one target.
func (*Backend) Emit(request *backend.Request, product string) ([]byte, error) { panic("contract") }

// EmitLibrary returns a shared library with code for each target.
func (*Backend) EmitLibrary(request *backend.Request, targets []device.Info) ([]byte, error) {
	panic("contract")
}
