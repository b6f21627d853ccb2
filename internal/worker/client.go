package worker

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/telemetry"
	"github.com/gpujob/gpujob/internal/toolchain"
	"github.com/gpujob/gpujob/internal/toolchain/backend"
)

// Client owns one worker at a time, and replaces it when it has died or can no longer be trusted. It belongs to one
// goroutine. When a context ends, its methods return the context's error.
type Client struct {
	config  Config
	log     *slog.Logger
	process *process
	greeted bool
	info    device.Info
}

// Start starts a worker, which opens its device while the caller goes on.
func Start(config Config, log *slog.Logger) *Client {
	config.HostTimeout = cmp.Or(config.HostTimeout, play.DefaultHostTimeout)
	if config.Under != nil { // and it must not start again only for more hardware queues
		config.HostTimeout, config.Toolchain.LineTables, config.ExactSizes, config.Concurrent = noLimit, true, config.Under.checksBounds, true
	}
	config.readings = new(telemetry.Log)
	c := &Client{config: config, log: log}
	c.process, _ = startProcess(config) // ready tries again, and reports the error
	return c
}

// Close ends the worker and whatever it started. One under a tool ends by itself, and the tool may take its time.
func (c *Client) Close() {
	switch {
	case c.process == nil:
		return
	case c.config.Under != nil && c.greeted:
		c.process.requests <- &request{Quit: true}
		state, _ := c.process.awaitTool(nil)
		c.config.Under.ended(state)
	default:
		c.process.kill()
	}
	c.discard()
}

func (c *Client) discard() {
	c.process.release()
	c.process, c.greeted = nil, false
}

// Device waits for the device to be open, and describes it.
func (c *Client) Device(ctx context.Context) (device.Info, error) {
	err := c.ready(ctx)
	return c.info, err
}

// ready makes sure of a worker that has opened its device.
func (c *Client) ready(ctx context.Context) (err error) {
	if c.greeted {
		return nil
	}
	if c.process == nil {
		if c.process, err = startProcess(c.config); err != nil {
			return err
		}
	}
	greeting, err := c.answer(ctx)
	if err != nil {
		c.Close()
		return err
	}
	c.greeted = true
	if greeting.Info != nil {
		c.info, c.config.Device = *greeting.Info, greeting.Info.ID // a replacement must not choose another
	}
	c.log.Debug("worker ready", "pid", c.process.command.Process.Pid, "device", c.info.ID, "driver", c.info.Driver, "output", greeting.output)
	return nil
}

// answer waits for the one reply to a request.
func (c *Client) answer(ctx context.Context) (*reply, error) {
	next, stopped := c.process.await(ctx, c.config.HostTimeout)
	if stopped == nil {
		if next.Problems == nil {
			return next, nil
		}
		return nil, next.Problems
	}
	problem, output := c.stop(stopped)
	c.discard()
	if problem == nil {
		return nil, ctx.Err()
	}
	problem.Hint = strings.TrimSpace(problem.Hint + "\n" + output[max(len(output)-2000, 0):])
	return nil, problem
}

// stop kills a worker that gave no reply. The problem is nil if the caller gave up.
func (c *Client) stop(why *interruption) (problem *diag.Error, output string) {
	var state *os.ProcessState
	tool := c.config.Under
	if tool != nil && !why.cancelled && why.timedOut == 0 { // the worker has gone, and a debugger's user may not have
		state, output = c.process.awaitTool(nil)
	} else {
		state, output = c.process.kill()
	}
	switch {
	case why.cancelled:
		return nil, output
	case tool != nil && c.process.worker.Load() == 0:
		problem = diag.New(diag.Machine, "%s ended (%s) before the process that plays the jobs had opened its device", tool.name, state)
	case why.timedOut > 0:
		problem = why.activity.TimedOut(why.timedOut)
	default:
		if problem, output = explainDeath(why.activity, state, output); tool != nil && problem.Code == "" {
			problem.Message = fmt.Sprintf("the worker process ended while %s, and then %s did (%s)", why.activity, tool.name, state)
		}
	}
	c.log.Debug("worker lost", "device", c.info.ID, "cause", problem.Message)
	return problem, output
}

func (c *Client) ask(ctx context.Context, r *request) (*reply, error) {
	if err := c.ready(ctx); err != nil {
		return &reply{}, err
	}
	c.process.requests <- r
	answer, err := c.answer(ctx)
	if err != nil {
		return &reply{}, err
	}
	return answer, nil
}

// List finds the machine's devices.
func (c *Client) List(ctx context.Context) ([]Family, error) {
	answer, err := c.ask(ctx, &request{List: true})
	return answer.Families, err
}

// FreeMemory asks how much the device has now; of several, the one that has least.
func (c *Client) FreeMemory(ctx context.Context) (int64, error) {
	answer, err := c.ask(ctx, &request{FreeMemory: true})
	return answer.FreeMemory, err
}

// Check builds a job's modules for a target, and holds the job to them.
func (c *Client) Check(ctx context.Context, job *plan.Job, target device.Info) (warnings diag.List, _ error) {
	answer, err := c.ask(ctx, &request{Check: &checkRequest{job, target}})
	return answer.Warnings, err
}

// Emit builds a module ahead of time.
func (c *Client) Emit(ctx context.Context, module *plan.Module, targets []device.Info, product backend.Product) ([]byte, error) {
	answer, err := c.ask(ctx, &request{Emit: &emitRequest{module, targets, product}})
	return answer.Bytes, err
}

// Precompile puts a module into the cache if it can. Whatever goes wrong is left for the job that needs the module to meet.
func (c *Client) Precompile(ctx context.Context, order toolchain.Order) {
	_, _ = c.ask(ctx, &request{Precompile: &order})
}
