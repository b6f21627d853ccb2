package main

import (
	"bytes"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

// sample is a source file, with what its user would give under `include` and `options`.
type sample struct {
	Path    string
	Include []string
	Options []string
	ForAMD  bool // as its path tells, from the checkout's name on
}

func (s sample) module() *plan.Module {
	return &plan.Module{Name: "sample", Kind: plan.Source, Files: []plan.Name{{Text: s.Path}}, Include: s.Include, Options: s.Options}
}

// arch returns the architecture that a target stands for.
func (s sample) arch(target string) string {
	switch {
	case target != "own":
		return target
	case s.ForAMD:
		return "gfx90a"
	}
	return "sm_90"
}

// lot says which files to draw.
type lot struct {
	seed   uint64
	count  int
	direct bool // not those whose kernels are all in headers
	skip   *regexp.Regexp
	seen   []round // whose files are not drawn again
}

// round is an earlier draw from the same checkouts.
type round struct {
	seed  uint64
	count int
}

// draw returns up to count source files that define a kernel, themselves or in their own headers. Each such file is
// as likely as any other. Headers are not drawn, as they need not compile alone.
func (l lot) draw(checkouts []string) ([]sample, error) {
	var all []sample
	amd := regexp.MustCompile(`(?i)(\b|_)(hip|rocm)(\b|_)`)
	for _, checkout := range checkouts {
		root, err := filepath.Abs(checkout)
		if err != nil {
			return nil, err
		}
		err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && isSource(path) {
				forAMD := amd.MatchString(strings.TrimPrefix(path, filepath.Dir(root)))
				all = append(all, sample{path, includeFolders(root, filepath.Dir(path)), makeOptions(root, filepath.Dir(path)), forAMD})
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	seen := map[string]bool{}
	for _, earlier := range l.seen {
		for _, s := range l.pick(all, earlier, nil) {
			seen[s.Path] = true
		}
	}
	return l.pick(all, round{l.seed, l.count}, seen), nil
}

func (l lot) pick(all []sample, r round, seen map[string]bool) []sample {
	all = slices.Clone(all)
	rand.New(rand.NewPCG(r.seed, 0)).Shuffle(len(all), func(a, b int) { all[a], all[b] = all[b], all[a] })
	var drawn []sample
	for _, s := range all {
		if len(drawn) < r.count && !seen[s.Path] && l.admits(s) {
			drawn = append(drawn, s)
		}
	}
	return drawn
}

func (l lot) admits(s sample) bool {
	return (l.skip == nil || !l.skip.MatchString(s.Path)) && (!l.direct || says(s.Path, "__global__")) && definesKernel(s)
}

func says(path, words string) bool {
	text, err := os.ReadFile(path)
	return err != nil || bytes.Contains(text, []byte(words))
}

func isSource(path string) bool {
	return slices.Contains([]string{".cu", ".hip", ".cpp", ".cc"}, filepath.Ext(path))
}

// program returns the outermost source file, beside s or one folder up, that includes s.
func (s sample) program() (outermost sample, found bool) {
	var near []string
	for _, folder := range []string{filepath.Dir(s.Path), filepath.Dir(filepath.Dir(s.Path))} {
		entries, _ := os.ReadDir(folder) // one that cannot be read has no such file
		for _, entry := range entries {
			if path := filepath.Join(folder, entry.Name()); entry.Type().IsRegular() && path != s.Path {
				near = append(near, path)
			}
		}
	}
	// Reading each as a source takes long where they include PyTorch.
	if !slices.ContainsFunc(near, func(path string) bool { return says(path, filepath.Base(s.Path)+`"`) }) {
		return sample{}, false
	}
	most := 0
	for _, path := range near {
		if !isSource(path) {
			continue
		}
		other := sample{path, s.Include, s.Options, s.ForAMD}
		if unit, err := kernelsource.Describe(other.module(), kernelsource.Platform{}); err == nil && len(unit.Read) > most && slices.Contains(unit.Read, s.Path) {
			outermost, most = other, len(unit.Read)
		}
	}
	return outermost, most > 0
}

// definesKernel also holds for a file that gpujob cannot read, so that this counts as a failure.
func definesKernel(s sample) bool {
	unit, err := kernelsource.Describe(s.module(), kernelsource.Platform{})
	return err != nil || slices.ContainsFunc(unit.Kernels, func(k kernelsource.Kernel) bool { return k.Defined })
}

// includeFolders stands in for what the build files work out: the folders of headers from the file's own up to the checkout, and
// for a HeCBench program in HIP those of its twin in CUDA, whose headers it shares.
func includeFolders(root, folder string) []string {
	var folders []string
	for ; strings.HasPrefix(folder, root); folder = filepath.Dir(folder) {
		bases := []string{folder}
		if stem, ok := strings.CutSuffix(folder, "-hip"); ok {
			bases = append(bases, stem+"-cuda")
		}
		for _, base := range bases {
			for _, name := range []string{".", "include", "inc", "Common"} {
				if info, err := os.Stat(filepath.Join(base, name)); err == nil && info.IsDir() {
					folders = append(folders, filepath.Join(base, name))
				}
			}
		}
		if folder == root {
			break
		}
	}
	return folders
}
