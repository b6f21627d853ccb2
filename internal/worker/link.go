package worker

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/gpujob/gpujob/internal/userfile"
)

// linkVariable names, to a worker that a tool starts, the folder in which it finds its link. A tool need pass on neither
// descriptors nor argument 0.
const linkVariable = "GPUJOB_WORKER_LINK"

// link is a worker's ends of what joins it to its owner.
type link struct{ requests, replies, output, board *os.File }

var linkNames = []string{"requests", "replies", "output", "board"}

func (l *link) files() []**os.File { return []**os.File{&l.requests, &l.replies, &l.output, &l.board} }

func (l *link) close() {
	for _, file := range l.files() {
		(*file).Close()
	}
}

// publish is the owner's side of openPublished. The files must stay open until the worker has answered.
func (l *link) publish(folder string) error {
	for n, file := range l.files() {
		if err := os.Symlink(userfile.PathOfOpen((*file).Fd()), filepath.Join(folder, linkNames[n])); err != nil {
			return err
		}
	}
	return nil
}

// inheritedLink is that of a worker which its owner has started itself.
func inheritedLink() (l link, _ error) {
	for _, fd := range []int{requestsFD, repliesFD, boardFD} {
		syscall.CloseOnExec(fd)
	}
	l = link{requests: os.NewFile(requestsFD, "requests"), replies: os.NewFile(repliesFD, "replies"), board: os.NewFile(boardFD, "board")}
	output, err := duplicate(syscall.Stdout) // a library may close the original
	l.output = os.NewFile(uintptr(output), "output")
	return l, err
}

func duplicate(fd int) (int, error) {
	return unix.FcntlInt(uintptr(fd), unix.F_DUPFD_CLOEXEC, boardFD+1)
}

// openPublished takes the link, which no second process then can.
func openPublished(folder string) (l link, _ error) {
	for n, file := range l.files() {
		path := filepath.Join(folder, linkNames[n])
		fd, err := unix.Open(path, []int{unix.O_RDONLY, unix.O_WRONLY, unix.O_WRONLY, unix.O_RDWR}[n]|unix.O_CLOEXEC, 0)
		if errors.Is(err, unix.ENOENT) {
			return l, errors.New("the jobs can be played only once under a tool; start gpujob again")
		} else if err != nil {
			return l, fmt.Errorf("cannot reach the gpujob that started the tool: %w", err)
		}
		*file = os.NewFile(uintptr(fd), linkNames[n])
		if err := os.Remove(path); err != nil {
			return l, err
		}
	}
	return l, nil
}

// takeOutput sends standard output and error to the owner, and returns what gives them back to the tool.
func (l *link) takeOutput() (giveBack func(), _ error) {
	var saved [3]int
	for _, fd := range []int{syscall.Stdout, syscall.Stderr} {
		var err error
		if saved[fd], err = duplicate(fd); err != nil {
			return nil, err
		}
		if err := unix.Dup3(int(l.output.Fd()), fd, 0); err != nil {
			return nil, err
		}
	}
	return func() {
		for _, fd := range []int{syscall.Stdout, syscall.Stderr} {
			_ = unix.Dup3(saved[fd], fd, 0) // at worst the tool's last words are lost
		}
	}, nil
}
