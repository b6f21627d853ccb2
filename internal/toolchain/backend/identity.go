package backend

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// fileMark lets FilesUnchanged find the files in a backend's identity. No path or variable can hold it.
const fileMark = "\x00"

// FileIdentity returns text that changes when the file at path is replaced, or a link to it leads elsewhere.
func FileIdentity(path string) string {
	resolved, _ := filepath.EvalSymlinks(path) // empty if there is no such file
	return fileState(path) + resolved
}

func fileState(path string) string {
	info, err := os.Stat(path)
	if err != nil {
		return fmt.Sprintf("%s%q absent ", fileMark, path)
	}
	return fmt.Sprintf("%s%q %d %d ", fileMark, path, info.Size(), info.ModTime().UnixNano())
}

// FilesUnchanged reports whether each FileIdentity within a backend's identity still holds. That takes a hundredth of
// the time that searching for the compiler again does.
func FilesUnchanged(identity string) bool {
	for _, part := range strings.Split(identity, fileMark)[1:] {
		quoted, _ := strconv.QuotedPrefix(part)
		path, err := strconv.Unquote(quoted)
		if err != nil || !strings.HasPrefix(fileMark+part, fileState(path)) {
			return false
		}
	}
	return true
}

// Identity is a backend's identity: its compiler's files, and the values of the variables that those read.
func Identity(files, variables []string) string {
	var parts []string
	for _, file := range files {
		parts = append(parts, FileIdentity(file))
	}
	for _, variable := range variables {
		parts = append(parts, variable+"="+os.Getenv(variable))
	}
	return strings.Join(parts, "\n")
}
