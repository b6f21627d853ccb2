package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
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
	eccUncorrectable      = 214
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
	cooperativeTooLarge   = 720
	invalidClusterSize    = 912
)

// meaning says whose fault a status is, whichever call returns it. The message is empty if that depends on the call.
func meaning(status int32) *diag.Error {
	fault := func(code result.Code, text string) *diag.Error {
		return diag.New(diag.UnderTest, "%s", text).WithCode(code)
	}
	refusal := func(text string) *diag.Error { return diag.New(diag.Job, "%s", text).WithCode(result.CodeRefused) }
	switch status {
	case illegalAddress, invalidAddressSpace:
		return fault(result.CodeIllegalAddress, "a kernel faulted on an illegal address")
	case misalignedAddress:
		return fault(result.CodeMisalignedAddress, "a kernel faulted on a misaligned address")
	case assertFailed:
		return fault(result.CodeAssert, "an assert failed in a kernel")
	case stackError:
		return fault("", "a kernel faulted: its stack overflowed or was damaged")
	case illegalInstruction, invalidPC:
		return fault(result.CodeTrap, "a kernel faulted on an illegal instruction")
	case launchFailed:
		return fault(result.CodeTrap, "a kernel faulted: a trap, a failed assert or a bad access")
	case launchTimeout:
		return fault(result.CodeTimeout, "a kernel ran for longer than the driver's watchdog allows")
	case cooperativeTooLarge:
		return refusal("the cooperative launch has more blocks than the device can hold at once")
	case noBinaryForGPU:
		return refusal("the module has no code for this device")
	case unsupportedPTXVersion:
		return refusal("the module's PTX is newer than the driver")
	case invalidImage, invalidPTX, invalidSource, symbolNotFound, objectInitFailed:
		return refusal("the driver refuses the module")
	case notFound, invalidSymbol, invalidDeviceFunction:
		return refusal("the module has no such name")
	case outOfMemory:
		return diag.New(diag.Machine, "the device is out of memory").WithCode(result.CodeOutOfMemory)
	case eccUncorrectable:
		return diag.New(diag.Machine, "the device's memory had an error that ECC could not correct").WithCode(result.CodeHardware)
	}
	return &diag.Error{Class: diag.Machine}
}

// explain turns a driver's error, met while the device tried to do action, into plain words of the right class.
func (g *gpu) explain(err error, action string) error {
	if err == nil {
		return nil
	}
	if explained, ok := errors.AsType[*diag.Error](err); ok {
		return explained
	}
	problem := meaning(g.driver.Status(err))
	cause, detail, _ := strings.Cut(err.Error(), "\n")
	problem.Message, problem.Hint = fmt.Sprintf("%s (%s)", cmp.Or(problem.Message, g.info.ID+" could not "+action), cause), detail
	if problem.Class == diag.UnderTest {
		problem.Hint = "--device cpu --sanitize can name the line and the thread"
	}
	return problem
}

// explainRequest is explain for something whose sizes come from the job, such as "the launch".
func (g *gpu) explainRequest(err error, what, action string) error {
	if err == nil {
		return nil
	}
	switch g.driver.Status(err) {
	case invalidValue, invalidConfiguration, launchOutOfResources, invalidClusterSize:
		return g.refusal(what, err)
	}
	return g.explain(err, action)
}

func (g *gpu) refusal(what string, cause error) error {
	return diag.New(diag.Job, "%s refuses %s (%v)", g.info.ID, what, cause).WithCode(result.CodeRefused)
}

func (g *gpu) explainWork(err error, work Work) error {
	switch {
	case err == nil:
		return nil
	case work.Launch != nil:
		// AMD's runtime gives a fault's status for a block above the kernel's bounds.
		if g.driver.Status(err) == launchFailed && device.Volume(work.Launch.Block) > work.Launch.Kernel.Resources().MaxThreads {
			return g.refusal("the launch", err)
		}
		return g.explainRequest(err, "the launch", "launch the kernel")
	case work.Copy != nil:
		return g.explainRequest(err, "the copy", "copy")
	case work.Fill != nil:
		return g.explainRequest(err, "the memset", "set memory")
	}
	return g.explain(err, "queue a function of the host's")
}

// lacks is the error for a feature that the device does not have.
func (g *gpu) lacks(what string) error {
	return diag.New(diag.Machine, "%s has no %s", g.info.ID, what)
}

func (g *gpu) explainAllocation(err error, bytes int64, what string) error {
	if g.driver.Status(err) == outOfMemory {
		return diag.New(diag.Machine, "%s is out of %s: %s more does not fit (%v)", g.info.ID, what, humanize.IBytes(uint64(bytes)), err).
			WithCode(result.CodeOutOfMemory)
	}
	return g.explain(err, "allocate "+what)
}
