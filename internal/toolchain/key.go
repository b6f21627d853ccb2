package toolchain

import (
	"crypto/sha256"
	"debug/elf"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
	"github.com/gpujob/gpujob/internal/toolchain/cache"
)

// includeVariables add folders to every compiler's include path.
var includeVariables = []string{"CPATH", "CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"}

// keyText is lists of words, written so that no two differ only in where a word or a list ends.
type keyText []byte

func (k *keyText) add(words ...string) {
	*k = binary.AppendUvarint(*k, uint64(len(words)))
	for _, word := range words {
		*k = append(binary.AppendUvarint(*k, uint64(len(word))), word...)
	}
}

// keysOf returns the keys under which a module may be kept. Code written in a job has two: the first leaves out where
// it stands, so that jobs with the same code share a build, and the last is for a build that dependsOnPlace.
func keysOf(request *backend.Request, identity string) []cache.Key {
	module, target := request.Module, request.Target
	key := make(keyText, 0, 2048)
	key.add(ownBuild(), identity, request.Toolkit, string(module.Kind))
	key.add(string(target.Kind), target.Arch, target.Features, strconv.Itoa(target.WarpSize))
	for _, flag := range []bool{request.Sanitize, module.NoFMA, module.Whole, module.Offline, module.Relocatable, module.AllKernels} {
		key.add(strconv.FormatBool(flag))
	}
	key.add(texts(module.Files)...)
	key.add(module.Include...)
	key.add(module.Options...)
	key.add(sorted(texts(module.Kernels))...)
	key.add(sorted(texts(module.Globals))...)
	key.add(strconv.Itoa(len(module.Fields)))
	for _, field := range module.Fields {
		key.add(field.Kernel, strconv.Itoa(field.Param), field.Path)
	}
	vias := make([]string, len(module.Vias))
	for n, via := range module.Vias {
		vias[n] = string(via)
	}
	key.add(sorted(vias)...)
	for _, variable := range includeVariables {
		key.add(os.Getenv(variable))
	}
	key.add(os.Getenv("LIBRARY_PATH"), strconv.Itoa(len(module.Defines)))
	for _, define := range module.Defines {
		key.add(define.Name, define.Value)
	}

	directory, _ := syscall.Getwd() // without one, no relative path can be read either
	if len(module.Files)+len(module.Include)+len(module.Options) > 0 {
		key.add(directory)
	}
	if len(module.Options) > 0 { // a path in one may lead from the job's folder
		key.add(filepath.Dir(module.Pos.File))
	}
	code := module.Code
	if code == nil {
		return []cache.Key{sha256.Sum256(key)}
	}
	key.add(code.Text, aliasFor(request))
	if mayIncludeNeighbour(code) {
		key.add(directory, filepath.Dir(code.Pos.File))
	}
	anywhere := sha256.Sum256(key)
	key.add(directory, code.Pos.String())
	return []cache.Key{anywhere, sha256.Sum256(key)}
}

// mayIncludeNeighbour reports whether code might name a header in the job's folder.
func mayIncludeNeighbour(code *plan.Code) bool {
	return strings.Count(code.Text, "include") > strings.Count(code.Text, "include <")+strings.Count(code.Text, "include<")
}

// ownBuild identifies this program, which holds the headers and the rules that shape every module.
var ownBuild = sync.OnceValue(func() string {
	const self = "/proc/self/exe"
	// Go's build id is a hash of the program, so a copy of it that CI has fetched anew still finds its entries.
	if program, err := elf.Open(self); err == nil {
		defer program.Close()
		const shortestID = 80
		if note := program.Section(".note.go.buildid"); note != nil && note.Size >= shortestID {
			if id, err := note.Data(); err == nil {
				return string(id)
			}
		}
	}
	return backend.FileIdentity(self)
})

func texts(names []plan.Name) []string {
	words := make([]string, len(names))
	for n, name := range names {
		words[n] = name.Text
	}
	return words
}

func sorted(words []string) []string {
	slices.Sort(words)
	return words
}
