package result

// Code says what kind of problem a Problem is, in the same way on every device. Messages may change between releases, and
// codes do not. Later releases add more, and a problem of no listed kind has none.
type Code string

// What the code under test did.
const (
	CodeIllegalAddress    Code = "illegal_address"
	CodeMisalignedAddress Code = "misaligned_address"
	CodeAssert            Code = "assert"
	CodeTrap              Code = "trap"
	CodeOutOfBounds       Code = "out_of_bounds" // found by a guard band or by the sanitizer
	CodeDataRace          Code = "data_race"
	CodeDeadlock          Code = "deadlock"
	CodeTimeout           Code = "timeout"
)

// Why a module or a launch cannot be used.
const (
	CodeCompile Code = "compile" // the compiler found an error
	CodeRefused Code = "refused" // the device's runtime does not take the module or the launch

	CodeTooLarge Code = "too_large" // a block, a grid or shared memory is beyond the device's or the kernel's limit
	CodeAtMost   Code = "at_most"   // the kernel uses more than the launch's at_most allows

	CodeUsesTextures           Code = "uses_textures"
	CodeUsesSurfaces           Code = "uses_surfaces"
	CodeUsesGridSync           Code = "uses_grid_sync"
	CodeUsesDynamicParallelism Code = "uses_dynamic_parallelism"
	CodeUsesForeignAssembly    Code = "uses_foreign_assembly" // inline assembly for another kind of device
)

// What happened to the machine.
const (
	CodeOutOfMemory  Code = "out_of_memory"
	CodeNotInstalled Code = "not_installed" // a runtime or a compiler was not found
	CodeHardware     Code = "hardware"      // the GPU itself had a fault, such as an uncorrected ECC error
	CodeWrongResult  Code = "wrong_result"  // a job failed whose kernels are trusted
	CodeTerminated   Code = "terminated"    // SIGTERM ended a process that the job needed
)

// What a GPU's telemetry showed.
const (
	CodeTooHot            Code = "too_hot"
	CodeCorrectedErrors   Code = "corrected_errors" // more than the job allows
	CodeUncorrectedErrors Code = "uncorrected_errors"
	CodeThrottled         Code = "throttled" // also a Warning, on a benchmark
	CodeDegradedLink      Code = "degraded_link"
	CodeDeviceLost        Code = "device_lost" // the GPU has left the bus
)

// What a Warning is about.
const (
	CodeOtherCompiler  Code = "other_compiler"  // the run-time compiler failed, and hipcc or nvcc built the module
	CodeExpectsNaN     Code = "expects_nan"     // every expected value is NaN
	CodeWideTolerance  Code = "wide_tolerance"  // all zeros would pass
	CodeNothingChecked Code = "nothing_checked" // every checked array of the run is empty, or a tuned job has no check
	CodeChangedInput   Code = "changed_input"   // expected values come from an input that an unchecked launch changed
	CodeRestrictAlias  Code = "restrict_alias"  // one buffer goes to two __restrict__ parameters, and is written
	CodeAbovePeak      Code = "above_peak"      // a benchmark's bandwidth is more than the device has
	CodeNotChecked     Code = "not_checked"     // a limit of `health` is on a figure that could not be read
	CodeUnknownPeak    Code = "unknown_peak"    // min_peak_share was not checked
	CodeSignedOverflow Code = "signed_overflow" // found by the sanitizer
)
