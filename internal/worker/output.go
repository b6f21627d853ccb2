package worker

import (
	"bytes"
	"fmt"
	"io"
)

// mostOutput is how much of what one step prints is kept.
const mostOutput = 1 << 20

// lastOutput is how much of that comes from the end, where a crash says its cause.
const lastOutput = 16 << 10

// splitOutputs sends what comes before each marker, and then the rest.
func splitOutputs(from io.Reader, marker []byte, outputs chan<- string) {
	defer close(outputs)
	splitter := newOutputSplitter(from, marker)
	for {
		output, err := splitter.next()
		outputs <- output
		if err != nil {
			return
		}
	}
}

// outputSplitter cuts what a worker prints at each marker.
type outputSplitter struct {
	from    io.Reader
	marker  []byte
	buffer  []byte
	pending []byte // the part of buffer that was read and is not yet handed out
}

func newOutputSplitter(from io.Reader, marker []byte) *outputSplitter {
	return &outputSplitter{from: from, marker: marker, buffer: make([]byte, 32<<10)}
}

// next returns the output up to the next marker, or with an error, all that there was.
func (s *outputSplitter) next() (string, error) {
	var kept boundedText
	for {
		before, after, found := bytes.Cut(s.pending, s.marker)
		if found {
			kept.add(before)
			s.pending = after
			return kept.String(), nil
		}
		certain := max(len(s.pending)-len(s.marker), 0) // the rest may be the start of a marker
		kept.add(s.pending[:certain])
		held := copy(s.buffer, s.pending[certain:])
		n, err := s.from.Read(s.buffer[held:])
		s.pending = s.buffer[:held+n]
		if err != nil {
			kept.add(s.pending)
			s.pending = nil
			return kept.String(), err
		}
	}
}

// boundedText keeps the start and the end of a text.
type boundedText struct {
	head, tail []byte
	dropped    int
}

func (t *boundedText) add(text []byte) {
	const room = mostOutput - lastOutput - 64 // and a line that says what is missing
	fits := min(len(text), room-len(t.head))
	t.head, t.tail = append(t.head, text[:fits]...), append(t.tail, text[fits:]...)
	if excess := len(t.tail) - lastOutput; excess > 0 {
		t.dropped += excess
		t.tail = t.tail[:copy(t.tail, t.tail[excess:])]
	}
}

func (t *boundedText) String() string {
	if t.dropped == 0 {
		return string(t.head) + string(t.tail)
	}
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", t.head, t.dropped, t.tail)
}

// bounded joins two outputs within the limit of one.
func bounded(first, second string) string {
	if len(first)+len(second) <= mostOutput {
		return first + second
	}
	var text boundedText
	text.add([]byte(first + second))
	return text.String()
}
