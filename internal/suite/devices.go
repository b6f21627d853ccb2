package suite

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/suite/ahead"
	"github.com/gpujob/gpujob/internal/suite/runner"
	"github.com/gpujob/gpujob/internal/worker"
)

// AllDevices means every GPU, or cpu on a machine that shows none.
const AllDevices = "all"

// Devices is the devices of a run, each with its worker.
type Devices struct {
	config  worker.Config
	log     *slog.Logger
	lister  *worker.Client // until `all` has been resolved
	clients []*worker.Client
	// IsAll says that the run is to try every GPU, and so every pair.
	IsAll   bool
	names   []string // of the clients' devices
	chooses bool     // gpujob, not the user, picks the devices

	NeedGPU   bool // `all` never means cpu
	Runners   []*runner.Runner
	Compilers *ahead.Compilers
}

// StartDevices starts to open the devices in a list such as "hip:0,cpu", which goes on while the jobs are loaded.
func StartDevices(list string, config worker.Config, log *slog.Logger) (*Devices, error) {
	d := &Devices{config: config, log: log}
	d.Compilers = ahead.New(&d.config, log)
	if strings.EqualFold(list, AllDevices) {
		d.config.Device, d.chooses, d.IsAll = "", true, true
		d.lister = worker.Start(d.config, log)
		return d, nil
	}
	return d, d.start(strings.Split(list, ","))
}

func (d *Devices) start(names []string) error {
	var configs []worker.Config
	for _, name := range names {
		config := d.config
		config.Device = name
		config, err := config.Checked()
		if err != nil {
			return err
		}
		configs, d.chooses = append(configs, config), d.chooses || config.Device == worker.Auto
	}
	for _, config := range configs {
		d.clients, d.names = append(d.clients, worker.Start(config, d.log)), append(d.names, config.Device)
	}
	return nil
}

// Await waits for the devices. Those that opened are in Runners, and the error tells of the others.
func (d *Devices) Await(ctx context.Context) error {
	var problems diag.List
	if d.lister != nil {
		problems.Add(d.startAll(ctx))
	}
	for n, client := range d.clients {
		opened, err := runner.Open(ctx, client)
		switch {
		case ctx.Err() != nil:
			return nil
		case err != nil:
			reasons := diag.All(err)
			if d.lister != nil || len(d.clients) > 1 {
				reasons[0].Message = d.names[n] + " does not open: " + reasons[0].Message
			}
			problems = append(problems, reasons...)
		case slices.ContainsFunc(d.Runners, func(r *runner.Runner) bool { return r.Info.ID == opened.Info.ID }):
			problems = append(problems, diag.New(diag.Job, "--device names %s twice", opened.Info.ID))
		default:
			opened.UseWorkersLike(d.config, d.log)
			d.Runners = append(d.Runners, opened)
		}
	}
	if d.IsAll || len(d.clients) > 1 {
		for _, opened := range d.Runners {
			opened.Peers.Usable = d.opened
		}
	}
	if d.chooses && len(d.Runners) == 1 && d.Runners[0].Info.Kind == device.CPU {
		d.log.Warn("this machine shows no GPU, so jobs run on cpu; --device gpu makes that an error")
	}
	return problems.Err()
}

func (d *Devices) opened(context.Context) (infos []device.Info, _ error) {
	for _, opened := range d.Runners {
		infos = append(infos, opened.Info)
	}
	return infos, nil
}

func (d *Devices) startAll(ctx context.Context) error {
	defer d.lister.Close()
	families, err := d.lister.List(ctx)
	if err != nil {
		return err
	}
	var names []string
	var problems diag.List
	for _, family := range families {
		if family.Kind == device.CPU {
			continue
		}
		for _, info := range family.Devices {
			names = append(names, info.ID)
		}
		if family.Present || family.Devices != nil {
			problems = append(problems, family.Why...)
		}
	}
	if names == nil && problems == nil {
		if d.NeedGPU {
			return diag.New(diag.Machine, "this machine shows no GPU").WithHint("`gpujob devices` says why; --device cpu runs jobs without one")
		}
		names = []string{string(device.CPU)}
	}
	problems.Add(d.start(names))
	return problems.Err()
}

// Close ends every worker.
func (d *Devices) Close() {
	var closing sync.WaitGroup
	for _, client := range append(d.clients, d.lister) {
		if client != nil {
			closing.Go(client.Close)
		}
	}
	closing.Go(d.Compilers.Close)
	closing.Wait()
	for _, opened := range d.Runners {
		opened.Close()
	}
}
