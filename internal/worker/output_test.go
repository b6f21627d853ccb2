package worker

import (
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func TestOutputIsCutAtEachMarkerHoweverItArrives(t *testing.T) {
	const marker = "\x00MARK"
	want := []string{"one\n", "", "\x00MAR is not one", strings.Repeat("long ", 20_000), "last words\x00MA"}
	stream := strings.Join(want, marker)
	for _, from := range []io.Reader{strings.NewReader(stream), iotest.OneByteReader(strings.NewReader(stream))} {
		splitter := newOutputSplitter(from, []byte(marker))
		var got []string
		for err := error(nil); err == nil; {
			var text string
			text, err = splitter.next()
			got = append(got, text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("got %.20q, want %.20q", got, want)
		}
	}
}
