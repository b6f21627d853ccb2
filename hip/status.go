package hip

import (
	"errors"
	"strconv"
)

// Errors that do not come from the runtime.
var (
	ErrNoRuntime     = errors.New("no HIP runtime")
	ErrMissingSymbol = errors.New("this HIP runtime lacks the function")
)

// Status is a hipError_t other than hipSuccess.
type Status int32

// The statuses that a program is likely to tell apart. Any other is its number, as in Status(205).
const (
	ErrInvalidValue              Status = 1   // an argument is out of range
	ErrOutOfMemory               Status = 2   // the device or the host has too little memory
	ErrNotInitialized            Status = 3   // the runtime did not start
	ErrInvalidConfiguration      Status = 9   // the grid or the block is refused
	ErrInvalidSymbol             Status = 13  // no such kernel or variable is registered
	ErrMissingConfiguration      Status = 52  // a Call was used after it ended
	ErrInvalidDeviceFunction     Status = 98  // no such kernel
	ErrNoDevice                  Status = 100 // no GPU is visible
	ErrInvalidDevice             Status = 101 // no such device
	ErrInvalidImage              Status = 200 // the code object is malformed
	ErrInvalidContext            Status = 201 // no such context
	ErrNoBinaryForGpu            Status = 209 // the module has no code for this device
	ErrInvalidHandle             Status = 400 // a handle is zero, or was released
	ErrNotFound                  Status = 500 // the module has no such name
	ErrNotReady                  Status = 600 // the work is not finished
	ErrIllegalAddress            Status = 700 // a kernel touched memory that is not the program's
	ErrLaunchOutOfResources      Status = 701 // a launch needs more than the device has
	ErrLaunchTimeOut             Status = 702 // a kernel ran for too long
	ErrAssert                    Status = 710 // a kernel's assert failed
	ErrLaunchFailure             Status = 719 // a kernel faulted, or its block is above its launch bounds
	ErrCooperativeLaunchTooLarge Status = 720 // the device cannot hold all the blocks at once
	ErrNotSupported              Status = 801 // this device or runtime cannot do it
	ErrStreamCaptureUnsupported  Status = 900 // a capture does not allow the call
	ErrStreamCaptureInvalidated  Status = 901 // an earlier call spoilt the capture
	ErrStreamCaptureUnjoined     Status = 904 // a stream's captured work does not lead back to where the capture began
	ErrGraphExecUpdateFailure    Status = 910 // the graphs differ by more than an update can change
	ErrUnknown                   Status = 999 // the runtime gives no reason
)

// Error returns the name that C has for the status, such as "hipErrorOutOfMemory". It needs no runtime.
func (s Status) Error() string {
	if s >= 0 && int(s) < len(statusNames) && statusNames[s] != "" {
		return statusNames[s]
	}
	return "HIP error " + strconv.Itoa(int(s))
}

var statusNames = [...]string{
	1:    "hipErrorInvalidValue",
	2:    "hipErrorOutOfMemory",
	3:    "hipErrorNotInitialized",
	4:    "hipErrorDeinitialized",
	5:    "hipErrorProfilerDisabled",
	6:    "hipErrorProfilerNotInitialized",
	7:    "hipErrorProfilerAlreadyStarted",
	8:    "hipErrorProfilerAlreadyStopped",
	9:    "hipErrorInvalidConfiguration",
	12:   "hipErrorInvalidPitchValue",
	13:   "hipErrorInvalidSymbol",
	17:   "hipErrorInvalidDevicePointer",
	21:   "hipErrorInvalidMemcpyDirection",
	35:   "hipErrorInsufficientDriver",
	52:   "hipErrorMissingConfiguration",
	53:   "hipErrorPriorLaunchFailure",
	98:   "hipErrorInvalidDeviceFunction",
	100:  "hipErrorNoDevice",
	101:  "hipErrorInvalidDevice",
	200:  "hipErrorInvalidImage",
	201:  "hipErrorInvalidContext",
	202:  "hipErrorContextAlreadyCurrent",
	205:  "hipErrorMapFailed",
	206:  "hipErrorUnmapFailed",
	207:  "hipErrorArrayIsMapped",
	208:  "hipErrorAlreadyMapped",
	209:  "hipErrorNoBinaryForGpu",
	210:  "hipErrorAlreadyAcquired",
	211:  "hipErrorNotMapped",
	212:  "hipErrorNotMappedAsArray",
	213:  "hipErrorNotMappedAsPointer",
	214:  "hipErrorECCNotCorrectable",
	215:  "hipErrorUnsupportedLimit",
	216:  "hipErrorContextAlreadyInUse",
	217:  "hipErrorPeerAccessUnsupported",
	218:  "hipErrorInvalidKernelFile",
	219:  "hipErrorInvalidGraphicsContext",
	300:  "hipErrorInvalidSource",
	301:  "hipErrorFileNotFound",
	302:  "hipErrorSharedObjectSymbolNotFound",
	303:  "hipErrorSharedObjectInitFailed",
	304:  "hipErrorOperatingSystem",
	400:  "hipErrorInvalidHandle",
	401:  "hipErrorIllegalState",
	500:  "hipErrorNotFound",
	600:  "hipErrorNotReady",
	700:  "hipErrorIllegalAddress",
	701:  "hipErrorLaunchOutOfResources",
	702:  "hipErrorLaunchTimeOut",
	704:  "hipErrorPeerAccessAlreadyEnabled",
	705:  "hipErrorPeerAccessNotEnabled",
	708:  "hipErrorSetOnActiveProcess",
	709:  "hipErrorContextIsDestroyed",
	710:  "hipErrorAssert",
	712:  "hipErrorHostMemoryAlreadyRegistered",
	713:  "hipErrorHostMemoryNotRegistered",
	719:  "hipErrorLaunchFailure",
	720:  "hipErrorCooperativeLaunchTooLarge",
	801:  "hipErrorNotSupported",
	900:  "hipErrorStreamCaptureUnsupported",
	901:  "hipErrorStreamCaptureInvalidated",
	902:  "hipErrorStreamCaptureMerge",
	903:  "hipErrorStreamCaptureUnmatched",
	904:  "hipErrorStreamCaptureUnjoined",
	905:  "hipErrorStreamCaptureIsolation",
	906:  "hipErrorStreamCaptureImplicit",
	907:  "hipErrorCapturedEvent",
	908:  "hipErrorStreamCaptureWrongThread",
	910:  "hipErrorGraphExecUpdateFailure",
	999:  "hipErrorUnknown",
	1052: "hipErrorRuntimeMemory",
	1053: "hipErrorRuntimeOther",
}
