package runner

import (
	"context"
	"log/slog"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/worker"
)

// UseWorkersLike lets a runner start further workers like its own: with the sanitizer for --strict, and on several GPUs.
// config.Device is as the user gave it. One that names a GPU by its number keeps jobs off the others.
func (r *Runner) UseWorkersLike(config worker.Config, log *slog.Logger) {
	r.Strict = StrictWorkers{WarpSize: config.WarpSize, Start: func(warpSize int) Worker {
		sanitizing := config
		sanitizing.Device, sanitizing.WarpSize, sanitizing.Toolchain.Sanitize = r.Info.ID, warpSize, true
		return worker.Start(sanitizing, log)
	}}
	r.Peers.Start = func(group Group) Worker {
		several := config
		several.Device, several.Concurrent = group[0].ID, true
		for _, peer := range group[1:] {
			several.Peers = append(several.Peers, peer.ID)
		}
		return worker.Start(several, log)
	}
	if strings.Contains(config.Device, ":") {
		return
	}
	var found []device.Info
	r.Peers.Usable = func(ctx context.Context) (_ []device.Info, err error) {
		if found == nil {
			found, err = listDevices(ctx, config, log)
		}
		return found, err
	}
}

func listDevices(ctx context.Context, config worker.Config, log *slog.Logger) (all []device.Info, _ error) {
	config.Device, config.Under = "", nil
	lister := worker.Start(config, log)
	defer lister.Close()
	families, err := lister.List(ctx)
	for _, family := range families {
		all = append(all, family.Devices...)
	}
	return all, err
}
