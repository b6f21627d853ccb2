//go:build amd64 || arm64

package hostfunc

import (
	"sync"
	"sync/atomic"
	"testing"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpujob/gpujob/internal/driver/dynlib"
)

var threads [8]uintptr

// meetOnThreads runs functions on threads of C's own, each of which waits for the rest to begin. It returns how many ended.
func meetOnThreads() int32 {
	c := dynlib.Handle(purego.RTLD_DEFAULT).Functions()
	var begun sync.WaitGroup
	var ended atomic.Int32
	begun.Add(len(threads))
	for n := range threads {
		key := RegisterOnce(func() {
			begun.Done()
			begun.Wait()
			ended.Add(1)
		})
		c.Call("pthread_create", uintptr(unsafe.Pointer(&threads[n])), 0, Entry(), uintptr(key))
	}
	for _, thread := range threads {
		c.Call("pthread_join", thread, 0)
	}
	return ended.Load()
}

// A worker does all its work before initialisation ends.
var endedInInit = meetOnThreads()

func TestFunctionsRunAtOnceOnCThreadsDuringInit(t *testing.T) {
	if int(endedInInit) != len(threads) {
		t.Errorf("%d of %d functions ended", endedInInit, len(threads))
	}
}
