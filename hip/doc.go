// Package hip calls AMD's HIP runtime, libamdhip64 of ROCm 5 to 7, without cgo. The library is found when the program
// runs, so a program builds anywhere and can report for itself that a machine has no GPU.
//
// Everything begins with a [Runtime]. Each method names the C function that it calls, and AMD's documentation of that
// function applies. Nothing is released by the garbage collector: free, destroy or unload what you make.
//
// # Errors
//
// An error from the runtime wraps a [Status], which works with [errors.Is] and [errors.As]:
//
//	if errors.Is(err, hip.ErrOutOfMemory) { ... }
//
// A method whose function the runtime lacks returns [ErrMissingSymbol]. Kernels run after their launch returns, so a
// fault shows in a later call; before ROCm 7 the runtime ends the process instead.
//
// # Launching
//
// A [Module] has [Function] values, and a [FatBinary] has [Kernel] values. The runtime keeps the two apart, and each
// can be launched in two ways:
//
//	Function.Launch        hipModuleLaunchKernel, with a pointer to each argument
//	Function.LaunchPacked  hipModuleLaunchKernel, with one buffer in `extra`
//	Kernel.Launch          hipLaunchKernel
//	Kernel.LaunchByPtr     hipConfigureCall, hipSetupArgument and hipLaunchByPtr
//
// A Function also has LaunchExt, and both have LaunchCooperative. Either can be a node of a [Graph].
//
// # Threads
//
// Any goroutine may call any method. But the runtime keeps the current device, the current context and the last error
// for each operating-system thread, and Go moves goroutines between threads:
//
//   - Every thread starts on device 0. A program that uses no other needs to do nothing.
//   - To use another device, make the calls inside [Device.Do].
//   - Hold [runtime.LockOSThread] from [Device.SetCurrent] or [Context.SetCurrent] to the last call that depends on it,
//     and from a call to the [Runtime.LastError] that asks about it.
//   - A [Call] locks its goroutine to the thread until it is launched or discarded.
//   - Hold the thread from [Stream.BeginCapture] to [Stream.EndCapture], unless the mode is [CaptureRelaxed].
package hip
