package worker

import (
	"fmt"

	"github.com/ebitengine/purego"
)

const lineBuffered = 1 // _IOLBF

// bufferOutputByLine makes C's standard output keep no whole line back, so that a crash loses none. It returns a
// function that flushes the rest.
func bufferOutputByLine() (flush func(), err error) {
	var fflush, setvbuf, stdout, memcpy uintptr
	for name, address := range map[string]*uintptr{"fflush": &fflush, "setvbuf": &setvbuf, "stdout": &stdout, "memcpy": &memcpy} {
		if *address, err = purego.Dlsym(purego.RTLD_DEFAULT, name); err != nil {
			return nil, fmt.Errorf("the C library lacks %s: %w", name, err)
		}
	}
	var read func(to *uintptr, from, bytes uintptr)
	purego.RegisterFunc(&read, memcpy)
	var stream uintptr
	read(&stream, stdout, 8)
	purego.SyscallN(setvbuf, stream, 0, lineBuffered, 0)
	return func() { purego.SyscallN(fflush, 0) }, nil
}
