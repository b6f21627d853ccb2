package play_test

import (
	"fmt"
	"testing"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/device/recorder"
	"github.com/gpujob/gpujob/internal/play"
)

// idle drops its launches, so that only the player's own time is left.
type idle struct{ *recorder.Device }

func (d idle) Queue() device.Queue       { return d }
func (idle) Launch(*device.Launch) error { return nil }

func BenchmarkALaunchInALoop(b *testing.B) {
	job := planOf(b, header+fmt.Sprintf("- {for: n in range(%d), steps: [{launch: {<<: *four, kernel: add, args: [a, n]}}], verify: {a: i}}", b.N))
	b.ResetTimer()
	play.New([]device.Device{idle{recorder.New(0)}}, recorder.Build, make(play.Board, play.BoardSize)).Play(job, play.Options{}, func(play.Event) {})
}
