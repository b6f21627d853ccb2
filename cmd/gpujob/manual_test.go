package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/testenv"
)

func pages(t *testing.T) map[string]string {
	paths, _ := filepath.Glob(testenv.Path("docs", "*.md"))
	texts := map[string]string{}
	for _, path := range append(paths, testenv.Path("README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

var (
	fencedBlock = regexp.MustCompile("(?ms)^```(\\w+)(?: (file|status)=(\\S+))?\n(.*?)^```")
	wholeJob    = regexp.MustCompile(`(?m)^steps:`)
)

// TestTheManualsExamples plays each page from top to bottom, in a folder of its own. A block marked `file=NAME` is saved.
// Any other YAML block with steps is a job that must pass. A `console` block is a command, then lines that it must print;
// `status=N` gives its exit status.
func TestTheManualsExamples(t *testing.T) {
	cache := t.TempDir()
	for path, text := range pages(t) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			for _, block := range fencedBlock.FindAllStringSubmatch(text, -1) {
				switch language, key, value, body := block[1], block[2], block[3], block[4]; {
				case key == "file":
					testenv.Write(t, folder, value, body)
				case language == "yaml" && wholeJob.MatchString(body):
					testenv.Write(t, folder, "example.yaml", body)
					playTranscript(t, folder, cache, "$ gpujob run example.yaml\nPASSED", 0)
				case language == "console":
					status, _ := strconv.Atoi(value)
					playTranscript(t, folder, cache, body, status)
				}
			}
		})
	}
}

func playTranscript(t *testing.T, folder, cache, transcript string, wantStatus int) {
	lines := strings.Split(strings.TrimSpace(transcript), "\n")
	command := exec.Command("sh", "-c", strings.TrimPrefix(lines[0], "$ "))
	command.Dir, command.Env = folder, append(os.Environ(), "GPUJOB_DEVICE=cpu", "GPUJOB_CACHE="+filepath.Join(cache, "gpujob"))
	output, _ := command.CombinedOutput()
	if status := command.ProcessState.ExitCode(); status != wantStatus {
		t.Fatalf("%s: exit status %d, want %d\n%s", lines[0], status, wantStatus, output)
	}
	if strings.Contains(string(output), "warning:") && !strings.Contains(transcript, "warning:") {
		t.Errorf("%s gives a warning:\n%s", lines[0], output)
	}
	for _, line := range lines[1:] {
		if !strings.Contains(string(output), line) {
			t.Errorf("%s does not print %q:\n%s", lines[0], line, output)
		}
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	link, notInAnchor := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`), regexp.MustCompile(`[^\w -]`)
	for path, text := range pages(t) {
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			target := path
			if found[1] != "" {
				target = filepath.Join(filepath.Dir(path), found[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which is not there", path, found[1])
				continue
			}
			linked, _ := os.ReadFile(target) // a folder has no headings
			hasHeading := found[2] == ""
			for line := range strings.Lines(string(linked)) {
				anchor := strings.ReplaceAll(strings.TrimSpace(notInAnchor.ReplaceAllString(strings.ToLower(line), "")), " ", "-")
				hasHeading = hasHeading || strings.HasPrefix(line, "#") && anchor == found[2]
			}
			if !hasHeading {
				t.Errorf("%s links to %s#%s, and there is no such heading", path, found[1], found[2])
			}
		}
	}
}
