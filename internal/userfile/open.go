package userfile

import (
	"fmt"
	"os"
)

// PathOfOpen returns a path by which any of the user's processes can open a file that this one has open, even if it has no name.
func PathOfOpen(fd uintptr) string {
	process, err := os.Readlink("/proc/self") // the number that this /proc knows us by
	if err != nil {
		process = "self"
	}
	return fmt.Sprintf("/proc/%s/fd/%d", process, fd)
}
