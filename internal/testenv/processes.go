package testenv

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Processes lists the living processes whose parent, or else whose group, has this id.
func Processes(parent, group int) []int {
	var found []int
	files, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		stat, err := os.ReadFile(file)
		if err != nil {
			continue // it has just ended
		}
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])) // state, parent, group
		if fields[0] != "Z" && (fields[1] == strconv.Itoa(parent) || fields[2] == strconv.Itoa(group)) {
			id, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			found = append(found, id)
		}
	}
	return found
}

// Children lists the living children of a process.
func Children(parent int) []int { return Processes(parent, -1) }
