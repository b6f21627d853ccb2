package backend

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/result"
)

// ScratchPrefix begins the name of every Request.Scratch.
const ScratchPrefix = "gpujob-build-"

const (
	mostErrors   = 5
	mostNotes    = 2
	mostLogLines = 6
	longestText  = 400
)

// CompileErrors turns the log of a failed compile into a few errors in the job, and never returns nil. An error in
// a system header or in generated code, whose file's name begins with "<gpujob", is placed at the nearest line of the
// user's that the log names, or else at fallback.
func CompileErrors(log string, fallback diag.Pos) error {
	var all diag.List
	seen := map[diag.Error]bool{}
	files := sourceFiles{}
	for _, c := range readLog(log) {
		e := c.explain(fallback, files)
		// Further errors at one place follow from the first, or are the same again for another architecture.
		key := diag.Error{Pos: e.Pos}
		if c.pos.File == "" {
			key.Message = e.Message
		}
		if !seen[key] {
			seen[key] = true
			all = append(all, e)
		}
	}
	if len(all) == 0 {
		return diag.At(fallback, "the module does not compile").WithCode(result.CodeCompile).WithHint("%s", firstLines(log))
	}
	shown := diag.All(all[:min(len(all), mostErrors)].Err())
	if last := shown[len(shown)-1]; len(all) > mostErrors {
		last.Hint = strings.TrimSpace(fmt.Sprintf("%s\nand %d more", last.Hint, len(all)-mostErrors))
	}
	return shown
}

func (c *complaint) explain(fallback diag.Pos, files sourceFiles) *diag.Error {
	message, suggestion, suggested := strings.Cut(c.text, "; did you mean ")
	e := diag.At(fallback, "%s", shortened(message)).WithCode(result.CodeCompile)
	var hints []string
	if suggested {
		hints = append(hints, "did you mean "+shortened(suggestion))
	}

	isUsers := func(r remark) bool { return r.pos.Line > 0 && (r.pos.File == fallback.File || !IsSystem(r.pos.File)) }
	places := slices.Concat([]remark{c.remark}, c.notes, c.trail)
	// A line that led to the error says more than one that is only mentioned, such as a candidate's.
	places = slices.Concat(places[:1], slices.DeleteFunc(slices.Clone(places[1:]), isAside), places[1:])
	var place remark
	if n := slices.IndexFunc(places, isUsers); n >= 0 {
		place = places[n]
		e.Pos, e.Source = files.locate(place)
	}
	if !isUsers(c.remark) && filepath.IsAbs(c.pos.File) && !isTemporary(c.pos.File) {
		hints = append(hints, "the compiler met this in "+c.pos.String())
	}

	notes := 0
	for _, note := range slices.Concat(c.notes, c.trail) {
		switch {
		case notes == mostNotes || note.text == "" || note == place:
			continue
		case isUsers(note) && note.pos != place.pos:
			hints = append(hints, fmt.Sprintf("%s: %s", note.pos, shortened(note.text)))
		case note.pos.File == "" || isUsers(note) || isUsers(c.remark) && isAdvice(note.text):
			hints = append(hints, shortened(note.text))
		default:
			continue
		}
		notes++
	}
	return e.WithHint("%s", strings.Join(slices.Compact(hints), "\n"))
}

func isAside(r remark) bool {
	return !containsAny(r.text, "instantiation", "required ", "expansion of", "expanded from", "called by")
}

// isAdvice reports whether a note is worth reading without the system header's line that it is about.
func isAdvice(note string) bool {
	return containsAny(note, "not viable", "no known conversion", "candidate expects", "deduced conflicting", "did you")
}

// IsSystem reports whether a file that a compiler names is none of the user's.
func IsSystem(file string) bool {
	name := filepath.Base(file)
	if strings.HasPrefix(file, "<") || isTemporary(file) || strings.HasPrefix(name, "__nv_") || name == "hiprtc_runtime.h" {
		return true
	}
	file = filepath.Clean(file)
	roots := []string{"/usr/include", "/usr/lib", "/usr/local/include", "/usr/local/cuda", "/opt/rocm", "/opt/cuda"}
	for _, variable := range []string{"ROCM_PATH", "HIP_PATH", "CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"} {
		if root := os.Getenv(variable); root != "" {
			roots = append(roots, filepath.Join(root, "include"))
		}
	}
	return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(file, root) }) ||
		containsAny(file, "/include/c++/", "/include/hip/", "/lib/clang/", "/lib/gcc/", "-linux/include/")
}

func isTemporary(file string) bool { return containsAny(file, ScratchPrefix, "/comgr-", "/tmpxft_") }

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func shortened(text string) string {
	if letters := []rune(text); len(letters) > longestText {
		return string(letters[:longestText]) + "..."
	}
	return text
}

// firstLines returns the first lines of a log.
func firstLines(log string) string {
	var lines []string
	for line := range strings.Lines(log) {
		line = strings.TrimSpace(line)
		if line != "" && len(lines) < mostLogLines {
			lines = append(lines, shortened(line))
		}
	}
	return strings.Join(lines, "\n")
}
