// Package testenv holds what tests in several packages need.
package testenv

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Need skips a test whose tool is missing, as err says. CI installs every tool that needs no GPU and sets
// GPUJOB_TEST_ALL, which makes that a failure.
func Need(t testing.TB, err error) {
	t.Helper()
	switch {
	case err == nil:
	case os.Getenv("GPUJOB_TEST_ALL") != "":
		t.Fatalf("a tool is missing: %v", err)
	default:
		t.Skipf("a tool is missing: %v", err)
	}
}

// Path returns a path below the repository's root.
func Path(parts ...string) string {
	_, self, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(self), "..", "..", filepath.Join(parts...))
}

// Write saves text as a file below folder, and returns its path.
func Write(t testing.TB, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}
