package bench

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/result"
)

// kernel is a model of one that is timed with device events.
type kernel struct {
	time  time.Duration
	noise float64
	tick  time.Duration
}

// measured runs Measure on a fake clock. The first sample is cold, and one in fifty is disturbed.
func (k kernel) measured(t *testing.T, random *rand.Rand, budget time.Duration) (timing result.Bench, wall time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		start, cold := time.Now(), true
		var err error
		timing, err = Measure(func() (time.Duration, error) {
			took := time.Duration(float64(k.time) * (1 + k.noise*random.NormFloat64()))
			if cold {
				took, cold = 50*took, false
			} else if k.noise > 0 && random.IntN(50) == 0 {
				took *= 4
			}
			time.Sleep(k.time + 100*time.Microsecond)
			return (took + time.Duration(random.Int64N(int64(k.tick)))).Truncate(k.tick), nil
		}, budget)
		wall = time.Since(start)
		if err != nil {
			t.Fatal(err)
		}
	})
	return timing, wall
}

func TestWhenMeasuringStops(t *testing.T) {
	for name, c := range map[string]struct {
		kernel          kernel
		budget          time.Duration
		fewest, most    int
		longestWallTime time.Duration
	}{
		"the noise is low": {kernel{time.Millisecond, 0.002, 32}, 0, 100, 100, 300 * time.Millisecond},
		"the budget ends":  {kernel{3 * time.Millisecond, 0.1, 32}, 0, 250, 300, 1010 * time.Millisecond},
		"at the cap":       {kernel{time.Millisecond, 0.2, 32}, time.Hour, 1000, 1000, 3 * time.Second},
		"at the floor":     {kernel{time.Second, 0, 32}, 0, 10, 10, 12 * time.Second},
	} {
		got, wall := c.kernel.measured(t, rand.New(rand.NewPCG(1, 2)), c.budget)
		if n := len(got.Samples); n < c.fewest || n > c.most || wall > c.longestWallTime {
			t.Errorf("%s: %d samples in %v", name, n, wall)
		}
		want := c.kernel.time.Seconds()
		if math.Abs(got.MedianSeconds/want-1) > 0.03 || math.Abs(got.Spread-1.35*c.kernel.noise) > 0.3*c.kernel.noise {
			t.Errorf("%s: the median is %v and the spread %v", name, got.MedianSeconds, got.Spread)
		}
		if got.Samples[0] > 10*want {
			t.Errorf("%s: the cold sample was kept", name)
		}
	}
}

func TestMeasureReturnsASamplesError(t *testing.T) {
	for _, failing := range []int{1, mostSamples + 5} {
		calls, fault := 0, errors.New("fault")
		_, err := Measure(func() (time.Duration, error) {
			calls++
			if calls == failing {
				return 0, fault
			}
			return time.Millisecond, nil
		}, time.Hour)
		if !errors.Is(err, fault) || calls != failing {
			t.Errorf("got %v after %d calls", err, calls)
		}
	}
}

func TestRate(t *testing.T) {
	b := result.Bench{MedianSeconds: 0.5}
	Rate(&b, 100, 7, 800)
	if b.Bandwidth != 200 || b.Flops != 14 || b.PeakShare != 0.25 {
		t.Errorf("got %+v", b)
	}
	Rate(&b, 100, math.NaN(), 0)
	if b.Flops != 0 || b.PeakShare != 0 {
		t.Errorf("with figures missing got %+v", b)
	}
	b.MedianSeconds = 0
	Rate(&b, 100, 7, 800)
	if b.Bandwidth != 0 || b.Flops != 0 {
		t.Errorf("with no time got %+v", b)
	}
}

func TestJudge(t *testing.T) {
	timing := result.Bench{MedianSeconds: 0.0010000123, Bandwidth: 812.34e9}
	if err := Judge(timing, &plan.Bench{MaxTime: 2 * time.Millisecond, MinBandwidth: 812.34e9}); err != nil {
		t.Error(err)
	}
	for _, c := range []struct {
		timing result.Bench
		limits plan.Bench
		class  diag.Class
		want   string
	}{
		{timing, plan.Bench{MaxTime: time.Millisecond}, diag.UnderTest, "the median time is 1.00001 ms, and max_time is 1 ms"},
		{timing, plan.Bench{MaxTime: 20 * time.Microsecond, MinBandwidth: 1.5e12}, diag.UnderTest,
			"the median time is 1 ms, and max_time is 20 µs\nthe bandwidth is 812.3 GB/s, and min_bandwidth is 1.5 TB/s"},
		{result.Bench{MedianSeconds: 1, Flops: 5e9}, plan.Bench{MinFlops: 1e12}, diag.UnderTest, "the speed is 5 GFLOP/s, and min_flops is 1 TFLOP/s"},
		{result.Bench{Bandwidth: 1e12, PeakShare: 0.3}, plan.Bench{MinPeakShare: 0.5}, diag.UnderTest,
			"the bandwidth is 1 TB/s, which is 0.3 of the device's peak, and min_peak_share is 0.5"},
		{timing, plan.Bench{MinFlops: 1}, diag.Job, "min_flops cannot be judged without `flops` above 0"},
		{result.Bench{}, plan.Bench{MinFlops: 1}, diag.Machine, "min_flops cannot be judged: the time is too short for the device's timer"},
	} {
		if err := Judge(c.timing, &c.limits); err == nil || err.Error() != c.want || diag.ClassOf(err) != c.class {
			t.Errorf("got %q, want %q", err, c.want)
		}
	}
}
