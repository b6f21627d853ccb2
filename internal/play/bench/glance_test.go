package bench

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestAGlanceTakesFewSamplesOfASlowKernel(t *testing.T) {
	glance := Glance{WarmUp: 1, Fewest: 5, Most: 20, Time: 10 * time.Millisecond, Hopeless: 0.1}
	for took, want := range map[time.Duration]int{time.Microsecond: 20, time.Millisecond: 9, 50 * time.Millisecond: 5, time.Second: 2} {
		synctest.Test(t, func(t *testing.T) {
			got, err := glance.Measure(func() (time.Duration, error) {
				time.Sleep(took)
				return took, nil
			})
			if err != nil || len(got.Samples) != want || got.MedianSeconds != took.Seconds() {
				t.Errorf("a kernel of %s gives %+v and %v, want %d samples", took, got, err, want)
			}
		})
	}
}
