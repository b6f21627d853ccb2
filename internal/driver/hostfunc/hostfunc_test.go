package hostfunc

import (
	"testing"

	"github.com/ebitengine/purego"
)

func TestKeysRunUntilTheyAreReleased(t *testing.T) {
	const many = 5000 // more than purego has callbacks
	kept, once := 0, 0
	for range many {
		key, onceKey := Register(func() { kept++ }), RegisterOnce(func() { once++ })
		for _, k := range []Key{key, onceKey, key, onceKey} {
			purego.SyscallN(Entry(), uintptr(k))
		}
		key.Release()
		purego.SyscallN(Entry(), uintptr(key))
	}
	if kept != 2*many || once != many {
		t.Errorf("the kept functions ran %d times, and the others %d", kept, once)
	}
}
