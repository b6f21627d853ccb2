package loader

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/formula"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// checked ends a job whose own subject is elsewhere.
const checked = `
buffers: {y: {type: i64, count: 1, init: 0}}
steps: [{verify: {y: 0}}]
`

func assumed(t testing.TB, arch string) device.Info {
	t.Helper()
	info, err := device.Assumed(arch)
	if err != nil {
		t.Fatal(err)
	}
	return info
}

// loadText loads text as job.yaml. Each setting is NAME=VALUE.
func loadText(text string, settings ...string) *File {
	options := Options{Set: map[string]string{}}
	for _, setting := range settings {
		name, value, _ := strings.Cut(setting, "=")
		options.Set[name] = value
	}
	return Parse("job.yaml", []byte(text), options)
}

func planOn(t *testing.T, arch, text string, settings ...string) *plan.Job {
	t.Helper()
	made, err := loadText(text, settings...).Jobs[0].Plan(assumed(t, arch))
	if err != nil {
		t.Fatal(err)
	}
	return made
}

// inFolder moves the test to a new folder that has these empty files.
func inFolder(t *testing.T, files ...string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, file := range files {
		writeFile(t, file, "")
	}
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Errorf("%s (-want +got):\n%s", what, difference)
	}
}

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %.500v, want one with %q", err, want)
	}
}

// show writes an expanded formula with every operation in parentheses.
func show(f *plan.Formula) string {
	if f == nil {
		return ""
	}
	return showExpr(f.Expr)
}

func showExpr(e *formula.Expr) string {
	args := make([]string, len(e.Args))
	for n, arg := range e.Args {
		args[n] = showExpr(arg)
	}
	switch e.Op {
	case formula.Literal:
		return e.Number.String()
	case formula.Name:
		return e.Text
	case formula.Binary:
		return fmt.Sprintf("(%s %s %s)", args[0], e.Text, args[1])
	case formula.Index:
		return fmt.Sprintf("%s[%s]", args[0], args[1])
	}
	return fmt.Sprintf("%s(%s)", e.Text, strings.Join(args, ", "))
}

func texts(names []plan.Name) []string {
	var all []string
	for _, name := range names {
		all = append(all, name.Text)
	}
	return all
}

func jobNames(file *File) []string {
	var names []string
	for _, job := range file.Jobs {
		names = append(names, job.Name)
		if job.Err != nil {
			names = append(names, job.Err.Error())
		}
	}
	return names
}
