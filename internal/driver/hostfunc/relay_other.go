//go:build !amd64 && !arm64

package hostfunc

import (
	"sync"

	"github.com/ebitengine/purego"
)

// Entry returns the address of a `void (void*)` that takes a Key. On one of C's threads it waits until every package has been initialised.
var Entry = sync.OnceValue(func() uintptr { return purego.NewCallback(func(key uintptr) { Key(key).run() }) })
