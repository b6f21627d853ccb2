package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// makeOptions returns the -I and -D options of the nearest Makefile from folder up to the checkout, which a user would
// copy into the job. It runs nothing, so it takes only those that are written out and under no condition. Macros that
// begin with an underscore describe the platform, which is gpujob's to say.
func makeOptions(root, folder string) []string {
	text, err := os.ReadFile(filepath.Join(folder, "Makefile"))
	if err != nil {
		if folder == root || !strings.HasPrefix(folder, root) {
			return nil
		}
		return makeOptions(root, filepath.Dir(folder))
	}
	option := regexp.MustCompile(`[\s=](?:-I ?([\w./+-]+)|(-D[A-Za-z]\w*(?:=[\w.+-]+)?))(\S?)`)
	var options []string
	conditions := 0
	for line := range strings.Lines(string(text)) {
		line, _, _ = strings.Cut(line, "#")
		switch word, _, _ := strings.Cut(strings.TrimSpace(line), " "); word {
		case "ifeq", "ifneq", "ifdef", "ifndef":
			conditions++
		case "endif":
			conditions--
		}
		for _, match := range option.FindAllStringSubmatch(line, -1) {
			switch {
			case conditions > 0 || match[3] != "" && match[3] != `\`:
			case match[2] != "":
				options = append(options, match[2])
			case !filepath.IsAbs(match[1]):
				options = append(options, "-I"+filepath.Join(folder, match[1]))
			}
		}
	}
	return options
}
