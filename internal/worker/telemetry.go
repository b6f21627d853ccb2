package worker

import (
	"context"
	"time"

	"github.com/gpujob/gpujob/internal/telemetry"
)

// lastReadingLimit bounds the wait for a driver whose GPU may have hung.
const lastReadingLimit = 20 * time.Second

// takeTelemetry returns what the job's devices said. If the worker died, one with no device takes the last readings,
// since those may show why.
func (c *Client) takeTelemetry(ctx context.Context) []telemetry.Tally {
	if sources := c.config.readings.Unfinished(); sources != nil && ctx.Err() == nil {
		reader := Start(Config{HostTimeout: lastReadingLimit}, c.log)
		defer reader.Close()
		answer, _ := reader.ask(ctx, &request{Read: sources}) // without them, the limits are not checked
		c.config.readings.Add(answer.Readings)
	}
	return c.config.readings.Take()
}

func (s *server) tellOfReadings(readings []telemetry.Reading) {
	s.tell(&reply{IsNews: true, Readings: readings})
}
