// Names lists the device functions that the vendors' headers declare, and that a kernel lacks on some target.
//
//	go run ./internal/tools/names $CUDA_HOME/include $CUDA_HOME/include/crt $ROCM_PATH/include/hip/amd_detail
//
// It compares names, not overloads. Those that are left out on purpose are only counted, by reason. It exits with 1 if
// there are others.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/toolchain"
)

var errUnexplained = errors.New("some names are lacking for no known reason")

func main() {
	err := run(os.Args[1:], os.Stdout)
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, "names:", err)
	if errors.Is(err, errUnexplained) {
		os.Exit(1)
	}
	os.Exit(2)
}

func run(arguments []string, out io.Writer) error {
	flags := flag.NewFlagSet("names", flag.ExitOnError)
	targets := flags.String("targets", "cpu,gfx90a,sm_90", "the architectures to compile for")
	verbose := flags.Bool("v", false, "list the names that are left out on purpose too")
	if err := flags.Parse(arguments); err != nil {
		return err
	}
	if flags.NArg() == 0 {
		return errors.New("usage: names [-targets LIST] [-v] FOLDER [FOLDER ...]")
	}
	declared, err := declaredIn(flags.Args())
	if err != nil {
		return err
	}
	wanted, excused := sortOut(declared)
	var report strings.Builder
	fmt.Fprintf(&report, "%d device functions, of which %d are wanted on every target\n", len(declared), len(wanted))
	for _, e := range exclusions {
		if names := excused[e.reason]; len(names) > 0 {
			fmt.Fprintf(&report, "%5d  %s\n", len(names), e.reason)
			if *verbose {
				fmt.Fprintf(&report, "       %s\n", strings.Join(names, " "))
			}
		}
	}
	tools := toolchain.New(toolchain.Options{})
	defer tools.Close()
	var verdict error
	for arch := range strings.SplitSeq(*targets, ",") {
		target, err := device.Assumed(arch)
		if err != nil {
			return err
		}
		lacked, err := lacking(tools, target, wanted)
		if err != nil {
			return fmt.Errorf("%s: %w", arch, err)
		}
		fmt.Fprintf(&report, "%s lacks %d\n", arch, len(lacked))
		if len(lacked) > 0 {
			fmt.Fprintf(&report, "       %s\n", strings.Join(lacked, " "))
			verdict = errUnexplained
		}
	}
	if _, err := io.WriteString(out, report.String()); err != nil {
		return err
	}
	return verdict
}

// declaredIn returns the device functions of the headers that lie directly in the folders.
func declaredIn(folders []string) ([]string, error) {
	var names []string
	for _, folder := range folders {
		paths, err := filepath.Glob(filepath.Join(folder, "*.h*"))
		if err != nil {
			return nil, err
		}
		before := len(names)
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				return nil, err
			}
			names = append(names, deviceFunctions(string(text))...)
		}
		if len(names) == before {
			return nil, fmt.Errorf("no header in %s declares a device function", folder)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}
