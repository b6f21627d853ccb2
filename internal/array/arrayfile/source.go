package arrayfile

import (
	"io"
	"os"
	"slices"
	"sync"

	"github.com/gpujob/gpujob/internal/array/contents"
	"github.com/gpujob/gpujob/internal/diag"
)

// chunk is how many bytes go to or from a file in one call, unless a block is larger.
const chunk = 256 << 10

// buffer is the memory that a reader or a writer works in.
type buffer struct{ stored, moved []byte }

var buffers = sync.Pool{New: func() any { return new(buffer) }}

func resized(bytes []byte, length int) []byte { return slices.Grow(bytes[:0], length)[:length] }

// source streams an array from its file.
type source struct {
	path             string
	opened           os.FileInfo
	layout           *layout
	storedSize, size int // of an element, in the file and in the job
	moves            []move

	// An array that the file does not hold plainly in row-major order is unpacked when it is first read.
	unpacking sync.Once
	unpacked  io.ReaderAt
	unpackErr error
}

func (s *source) Open(span contents.Span) contents.Reader {
	return &reader{source: s, end: span.End, buffer: buffers.Get().(*buffer)}
}

// readAt fills to with the elements' bytes from an offset on.
func (s *source) readAt(to []byte, offset int64) error {
	if !s.layout.fortran && s.layout.inflate == nil {
		return s.withFile(func(file *os.File) error {
			_, err := file.ReadAt(to, s.layout.offset+offset)
			return err
		})
	}
	s.unpacking.Do(func() {
		s.unpackErr = s.withFile(func(file *os.File) (err error) {
			s.unpacked, err = s.layout.unpack(io.NewSectionReader(file, 0, s.opened.Size()))
			return err
		})
	})
	if s.unpackErr != nil {
		return s.unpackErr
	}
	_, err := s.unpacked.ReadAt(to, offset)
	return err
}

// withFile calls read, and then makes sure that what it read was the file that Open saw.
func (s *source) withFile(read func(*os.File) error) error {
	file, err := os.Open(s.path)
	if err != nil {
		return err
	}
	defer file.Close()
	readErr := read(file)
	now, err := file.Stat()
	if err != nil {
		return err
	}
	if !os.SameFile(s.opened, now) || now.Size() != s.opened.Size() || !now.ModTime().Equal(s.opened.ModTime()) {
		return diag.New(diag.Job, "the file changed while it was in use").
			WithHint("does a step, or another job, save over it?")
	}
	return readErr
}

type reader struct {
	*source
	*buffer
	end  int64
	held contents.Span // the elements in stored
}

func (r *reader) Read(first int64, n int) ([]byte, error) {
	size := int64(r.storedSize)
	if first < r.held.First || first+int64(n) > r.held.End {
		count := max(int64(n), min(chunk/size, r.end-first))
		r.stored, r.held = resized(r.stored, int(count*size)), contents.Span{}
		if err := r.readAt(r.stored, first*size); err != nil {
			return nil, blame(diag.Job, r.path, err)
		}
		r.held = contents.Span{First: first, End: first + count}
	}
	stored := r.stored[(first-r.held.First)*size:][:n*r.storedSize]
	if r.moves == nil {
		return stored, nil
	}
	r.moved = resized(r.moved, n*r.size)
	clear(r.moved)
	for _, m := range r.moves {
		for k := range n {
			to := r.moved[k*r.size+m.to:][:m.size]
			copy(to, stored[k*r.storedSize+m.from:])
			if m.reversed {
				slices.Reverse(to)
			}
		}
	}
	return r.moved, nil
}

func (r *reader) Close() { buffers.Put(r.buffer) }
