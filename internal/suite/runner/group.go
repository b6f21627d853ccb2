package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/result"
)

// Group is the GPUs of one job, its device 0 first.
type Group []device.Info

// ID is also what --device takes to choose them again.
func (g Group) ID() string {
	ids := make([]string, len(g))
	for n, info := range g {
		ids[n] = info.ID
	}
	return strings.Join(ids, ",")
}

// Peers is how a runner gets further GPUs. The zero value has none.
type Peers struct {
	// Usable lists the GPUs that jobs may be given, in the order in which they are.
	Usable func(context.Context) ([]device.Info, error)
	Start  func(Group) Worker

	open *Runner // the last group's
}

// NeedsGroup reports whether the task needs several GPUs. On cpu, one worker has as many devices as a job asks for.
func (r *Runner) NeedsGroup(t Task) bool {
	return t.IsPlayable() && t.Plan.Devices() > 1 && r.Info.Kind != device.CPU
}

// runOnFirstGroup gives a job this runner's GPU, and the first others of its kind.
func (r *Runner) runOnFirstGroup(ctx context.Context, t Task, options Options) result.Job {
	group := Group{r.Info}
	if r.Peers.Usable != nil {
		var usable []device.Info
		if usable, t.Err = r.Peers.Usable(ctx); ctx.Err() != nil {
			return t.interrupted(r.Device)
		}
		group = append(group, slices.DeleteFunc(slices.Clone(usable), func(other device.Info) bool { return other.Kind != r.Info.Kind || other.ID == r.Info.ID })...)
	}
	if count := t.Plan.Devices(); len(group) < count || t.Err != nil {
		return t.Unplayed(r.Device, fmt.Sprintf("requires %d devices, and gpujob may use %d of %s's", count, len(group), r.Info.Kind))
	}
	return r.RunOn(ctx, group[:t.Plan.Devices()], t, options)
}

// RunOn plays a task on a group that begins with this runner's GPU. Their worker lasts until Rest, or another group.
func (r *Runner) RunOn(ctx context.Context, group Group, t Task, options Options) (job result.Job) {
	on := r.Device
	on.ID = group.ID()
	defer func() {
		for _, info := range group {
			job.Peers = append(job.Peers, Describe(info))
		}
	}()
	if r.Peers.open == nil || r.Peers.open.Device.ID != on.ID {
		r.Rest()
		client := r.Peers.Start(group)
		if r.Peers.open, t.Err = Open(ctx, client); t.Err != nil {
			if client.Close(); ctx.Err() != nil {
				return t.interrupted(on)
			}
			return t.Unplayed(on, "")
		}
		r.Peers.open.Device = on
	}
	if t.Plan.NeedsPeerAccess && r.Peers.open.Info.Has&device.Peer == 0 {
		return t.Unplayed(on, "requires peer, and these devices cannot reach each other's memory")
	}
	return r.Peers.open.run(ctx, t, options)
}

// Rest ends the runner's workers on GPUs, which start again when they are needed. A GPU may be set to serve only one
// process at a time.
func (r *Runner) Rest() {
	r.client.Close()
	r.Peers.Close()
}

// Close ends the last group's worker.
func (p *Peers) Close() {
	if p.open != nil {
		p.open.Close()
		p.open = nil
	}
}
