package gpu

import (
	"errors"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gpujob/gpujob/internal/diag"
)

// HIP took its status numbers from CUDA, so one table serves both.
const (
	invalidValue          = 1
	outOfMemory           = 2
	invalidConfiguration  = 9
	invalidSymbol         = 13
	invalidDeviceFunction = 98
	invalidImage          = 200
	noBinaryForGPU        = 209
	invalidPTX            = 218
	unsupportedPTXVersion = 222
	invalidSource         = 300
	symbolNotFound        = 302
	objectInitFailed      = 303
	notFound              = 500
	notReady              = 600
	illegalAddress        = 700
	launchOutOfResources  = 701
	launchTimeout         = 702
	assertFailed          = 710
	stackError            = 714
	illegalInstruction    = 715
	misalignedAddress     = 716
	invalidAddressSpace   = 717
	invalidPC             = 718
	launchFailed          = 719
)

// meaning says whose fault a status is, whichever call returns it. The text is empty if that depends on the call.
func meaning(status int32) (diag.Class, string) {
	switch status {
	case illegalAddress, invalidAddressSpace:
		return diag.Code, "a kernel faulted on an illegal address"
	case misalignedAddress:
		return diag.Code, "a kernel faulted on a misaligned address"
	case assertFailed:
		return diag.Code, "an assert failed in a kernel"
	case stackError:
		return diag.Code, "a kernel faulted: its stack overflowed or was damaged"
	case illegalInstruction, invalidPC:
		return diag.Code, "a kernel faulted on an illegal instruction"
	case launchFailed:
		return diag.Code, "a kernel faulted: a trap, a failed assert or a bad access"
	case launchTimeout:
		return diag.Code, "a kernel ran for longer than the driver's watchdog allows"
	case noBinaryForGPU:
		return diag.Job, "the module has no code for this device"
	case unsupportedPTXVersion:
		return diag.Job, "the module's PTX is newer than the driver"
	case invalidImage, invalidPTX, invalidSource, symbolNotFound, objectInitFailed:
		return diag.Job, "the driver refuses the module"
	case notFound, invalidSymbol, invalidDeviceFunction:
		return diag.Job, "the module has no such name"
	case outOfMemory:
		return diag.Machine, "the device is out of memory"
	}
	return diag.Machine, ""
}

// explain turns a driver's error, met while the device tried to do action, into plain words of the right class.
func (g *gpu) explain(err error, action string) error {
	if err == nil {
		return nil
	}
	if explained, ok := errors.AsType[*diag.Error](err); ok {
		return explained
	}
	class, text := meaning(g.driver.Status(err))
	if text == "" {
		text = g.info.ID + " could not " + action
	}
	cause, detail, _ := strings.Cut(err.Error(), "\n")
	if class == diag.Code {
		detail = "--device cpu --sanitize can name the line and the thread"
	}
	return diag.New(class, "%s (%s)", text, cause).WithHint("%s", detail)
}

func (g *gpu) explainLaunch(err error) error {
	if err == nil {
		return nil
	}
	switch g.driver.Status(err) {
	case invalidValue, invalidConfiguration, launchOutOfResources:
		return diag.New(diag.Job, "%s refuses the launch (%v)", g.info.ID, err)
	}
	return g.explain(err, "launch the kernel")
}

func (g *gpu) explainAllocation(err error, bytes int64, what string) error {
	if g.driver.Status(err) == outOfMemory {
		return diag.New(diag.Machine, "%s is out of %s: %s more does not fit (%v)", g.info.ID, what, humanize.IBytes(uint64(bytes)), err)
	}
	return g.explain(err, "allocate "+what)
}
