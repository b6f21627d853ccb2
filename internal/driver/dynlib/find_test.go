package dynlib_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/driver/dynlib"
	"github.com/gpujob/gpujob/internal/testenv"
)

// takeInTurn makes the files, and checks that find returns them in that order as each is removed.
func takeInTurn(t *testing.T, root string, find func() (string, error), files ...string) {
	t.Helper()
	for _, file := range files {
		if err := os.Chmod(testenv.Write(t, root, file, ""), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	for _, file := range files {
		got, err := find()
		if want := filepath.Join(root, file); got != want || os.Remove(want) != nil {
			t.Fatalf("got %q and %v, want %s", got, err, file)
		}
	}
	if got, err := find(); err == nil || diag.ClassOf(err) != diag.Machine {
		t.Errorf("with none left, got %q and %v", got, err)
	}
}

func vendorAt(t *testing.T, root string) dynlib.Vendor {
	for variable, folder := range map[string]string{"FIRST": "first", "SECOND": "second", "CONDA_PREFIX": "conda", "LD_LIBRARY_PATH": "path", "PATH": "path"} {
		t.Setenv(variable, filepath.Join(root, folder))
	}
	return dynlib.Vendor{Variables: []string{"FIRST", "SECOND"}, Roots: []string{filepath.Join(root, "opt"), filepath.Join(root, "opt-*")}}
}

func TestLibraryOrder(t *testing.T) {
	root := t.TempDir()
	vendor := vendorAt(t, root)
	takeInTurn(t, root, func() (string, error) { return vendor.Library("libgj", "", "") },
		"first/lib/libgj.so.10", "first/lib/libgj.so.9", "first/lib/libgj.so", "first/lib/libgj.so.11.2",
		"first/targets/x86_64-linux/lib/libgj.so", "second/lib64/libgj.so", "path/libgj.so", "conda/lib/libgj.so",
		"opt/lib/libgj.so", "opt-6.10/lib/libgj.so", "opt-6.9/lib/libgj.so")
}

func TestProgramOrder(t *testing.T) {
	root := t.TempDir()
	vendor := vendorAt(t, root)
	testenv.Write(t, root, "second/bin/gjcc", "not executable")
	takeInTurn(t, root, func() (string, error) { return vendor.Program("gjcc", "", "") },
		"first/bin/gjcc", "path/gjcc", "conda/bin/gjcc", "opt-7/bin/gjcc")
}

func TestToolkitAloneAndWhatIsSaid(t *testing.T) {
	root := t.TempDir()
	vendor, toolkit := vendorAt(t, root), filepath.Join(root, "kit [1]")
	testenv.Write(t, root, "first/lib/libgj.so", "")
	testenv.Write(t, toolkit, "lib/libgj-builtins.so", "")
	testenv.Write(t, toolkit, "lib/stubs/libgj.so", "")
	if err := os.Symlink("gone", filepath.Join(toolkit, "lib/libgj.so.7")); err != nil {
		t.Fatal(err)
	}
	takeInTurn(t, toolkit, func() (string, error) { return vendor.Library("libgj", toolkit, "") }, "lib/libgj.so.6", "libgj.so")

	for toolkit, want := range map[string]string{toolkit: "--toolkit " + toolkit, "": "FIRST, SECOND, CONDA_PREFIX, LD_LIBRARY_PATH"} {
		_, err := vendor.Library("libabsent", toolkit, "install it")
		if err == nil || !strings.Contains(err.Error(), "libabsent.so was not found (looked in "+want) || !strings.HasSuffix(err.Error(), "install it") {
			t.Errorf("got %v", err)
		}
	}
}

func TestWorkingDirectoryIsNeverSearched(t *testing.T) {
	root := t.TempDir()
	vendor := vendorAt(t, root)
	t.Chdir(root)
	t.Setenv("LD_LIBRARY_PATH", ":.")
	testenv.Write(t, root, "libgj.so", "")
	if got, err := vendor.Library("libgj", "", ""); err == nil {
		t.Errorf("found %s", got)
	}
}

func TestLoaderFolders(t *testing.T) {
	root := t.TempDir()
	testenv.Write(t, root, "conf.d/rocm.conf", "# ROCm\n/opt/rocm/lib # its libraries\r\n")
	got := dynlib.LoaderFolders(testenv.Write(t, root, "ld.so.conf", "include conf.d/*.conf\n\n/usr/local/lib\n"))
	if want := []string{"/opt/rocm/lib", "/usr/local/lib"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
