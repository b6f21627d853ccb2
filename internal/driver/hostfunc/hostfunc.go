// Package hostfunc lets a runtime call Go's functions. All functions share one C function, [Entry], whose argument
// says which to run.
package hostfunc

import (
	"sync"
	"sync/atomic"
)

// Key stands for a function. No key is zero, and none is given out twice.
type Key uintptr

var (
	functions sync.Map // by Key
	lastKey   atomic.Uintptr
)

// Register returns a key that runs function until it is released.
func Register(function func()) Key {
	key := Key(lastKey.Add(1))
	functions.Store(key, function)
	return key
}

// RegisterOnce returns a key that releases itself when it has run.
func RegisterOnce(function func()) (key Key) {
	key = Register(func() {
		key.Release()
		function()
	})
	return key
}

// Release forgets the function. Calls to it then do nothing.
func (k Key) Release() { functions.Delete(k) }

func (k Key) run() {
	if function, known := functions.Load(k); known {
		function.(func())()
	}
}
