package testenv

import (
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/diag"
)

// Must ends a test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// WantJobError checks that err is a mistake in the job which says each of the parts.
func WantJobError(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil || diag.ClassOf(err) != diag.Job {
		t.Fatalf("got %v, want a mistake in the job", err)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error lacks %q:\n%v", part, err)
		}
	}
}
