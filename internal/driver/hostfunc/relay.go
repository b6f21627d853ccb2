//go:build amd64 || arm64

package hostfunc

import (
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

// Go holds a callback on one of C's threads until every package has been initialised, and a worker never leaves its init. So
// the runtime's thread stays out of Go: relay, in assembly, hands the key to a goroutine, and sleeps until that has run it.

// semaphore is a sem_t.
type semaphore [4]uint64

// shared is what relay reads and writes.
type shared struct {
	semInit, semPost, semWait uintptr
	vacant, offered           semaphore // whose turn it is with key and done
	key                       Key
	done                      uintptr // a semaphore on the stack of the thread that waits
}

var (
	desk         shared
	relayAddress uintptr // set by the assembly
)

// Entry returns the address of a `void (void*)` that takes a Key.
var Entry = sync.OnceValue(func() uintptr {
	c := dynlib.Handle(purego.RTLD_DEFAULT)
	desk.semInit, desk.semPost, desk.semWait = c.Symbol("sem_init"), c.Symbol("sem_post"), c.Symbol("sem_wait")
	vacant, offered := uintptr(unsafe.Pointer(&desk.vacant)), uintptr(unsafe.Pointer(&desk.offered))
	purego.SyscallN(desk.semInit, vacant, 0, 1)
	purego.SyscallN(desk.semInit, offered, 0, 0)
	go serve(vacant, offered)
	return relayAddress
})

func serve(vacant, offered uintptr) {
	for {
		if status, _, _ := purego.SyscallN(desk.semWait, offered); int32(status) != 0 {
			continue // a signal came
		}
		key, done := desk.key, desk.done
		purego.SyscallN(desk.semPost, vacant)
		go func() {
			key.run()
			purego.SyscallN(desk.semPost, done)
		}()
	}
}
