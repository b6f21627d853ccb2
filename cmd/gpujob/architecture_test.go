package main

import (
	"bytes"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gpujob/gpujob/internal/testenv"
)

func TestImportsPointDownTheArchitecturesTable(t *testing.T) {
	var order []string
	page, _, _ := strings.Cut(pages(t)[testenv.Path("docs", "architecture.md")], "\n## ")
	for _, row := range regexp.MustCompile(`(?m)^\|[^|]*\|([^|]*)\|`).FindAllStringSubmatch(page, -1) {
		for _, name := range regexp.MustCompile("`(.*?)`").FindAllStringSubmatch(row[1], -1) {
			if strings.HasPrefix(name[1], "/") {
				name[1] = "internal" + name[1]
			}
			order = append(order, name[1])
		}
	}

	const module = "github.com/gpujob/gpujob/"
	listing, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"...").Output()
	testenv.Must(t, err)
	if count := bytes.Count(listing, []byte("\n")); count != len(order) {
		t.Errorf("the table has %d packages, and the tree has %d", len(order), count)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		name := strings.TrimPrefix(paths[0], module)
		place := slices.Index(order, name)
		if place < 0 {
			t.Errorf("docs/architecture.md has no place for %s", name)
		}
		for _, path := range paths[1:] {
			if imported, isOurs := strings.CutPrefix(path, module); isOurs && slices.Index(order, imported) < place {
				t.Errorf("%s imports %s, which is not below it in docs/architecture.md", name, imported)
			}
		}
	}
}
