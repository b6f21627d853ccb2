package gpu

import (
	"cmp"
	"runtime"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/hostlib"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

type library struct {
	*hostlib.Library
	gpu *gpu
}

func (g *gpu) OpenLibrary(image *device.Image) (device.Library, error) {
	if err := g.ready(); err != nil {
		return nil, err
	}
	opened, err := hostlib.Open(image.Path)
	if err != nil {
		return nil, err
	}
	return library{opened, g}, nil
}

func (l library) Call(function string, args []device.Scalar) (int32, error) {
	if err := l.gpu.queue.Wait(); err != nil { // the function may use streams that do not wait for ours
		return 0, err
	}
	result, err := l.Start(function, args)
	if fault := l.gpu.queue.Wait(); fault != nil {
		return result, fault // which says more than the error that it left pending
	}
	return result, err
}

func (l library) Start(function string, args []device.Scalar) (int32, error) {
	runtime.LockOSThread() // the runtimes keep the last error for each thread
	defer runtime.UnlockOSThread()
	if l.gpu.hasPeers {
		if err := l.gpu.driver.MakeCurrent(); err != nil {
			return 0, l.gpu.explain(err, "become the library's device")
		}
	}
	l.gpu.hostWrites = true
	l.gpu.capture.noteCall(function)
	l.takeLastError() // an earlier call's is not this function's fault
	result, err := l.Library.Call(function, args)
	if name := l.takeLastError(); err == nil && name != "" {
		err = hostlib.Pending(function, name)
	}
	return result, err
}

// takeLastError clears and names the last error of the runtime that the library is linked to. That serves a library
// which gpujob did not build, unless its runtime is linked statically and exports nothing.
func (l library) takeLastError() string {
	functions, prefix := l.Functions(), string(l.gpu.info.Kind)
	result, _ := functions.Call(prefix + "GetLastError")
	if status := int32(result); status == 0 || status == notReady {
		return ""
	}
	name, _ := functions.Call(prefix+"GetErrorName", result)
	return cmp.Or(dynlib.String(name), "an unnamed error")
}
