package runner

import (
	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/play"
	"github.com/gpujob/gpujob/internal/toolchain"
)

// IsPlayable reports whether the task has a plan that is not skipped.
func (t Task) IsPlayable() bool { return t.Err == nil && t.Plan.Skip == "" }

// Orders lists the modules that Run will have compiled for a task. It may be called while another task runs.
func (r *Runner) Orders(t Task, options play.Options) (orders []toolchain.Order) {
	add := func(t Task, target device.Info, sanitize bool) {
		if !t.IsPlayable() {
			return
		}
		for _, module := range t.Plan.Modules {
			if !module.Kind.IsBuilt() {
				orders = append(orders, toolchain.Order{Module: module, Target: target, Sanitize: sanitize})
			}
		}
	}
	sanitizes := options.Strict && r.Info.Kind == device.CPU && t.Err == nil
	if sanitizes {
		for info, task := range r.strictPlans(t) {
			add(task, info, true)
		}
	}
	if !sanitizes || options.Bench {
		add(t, r.Info, false)
	}
	return orders
}

// TimesHost reports whether Run will time something on the host's own cores.
func (r *Runner) TimesHost(t Task, options play.Options) bool {
	if !options.Bench || r.Info.Kind != device.CPU || !t.IsPlayable() {
		return false
	}
	for step := range plan.Walk(t.Plan.Steps) {
		if step.Bench != nil {
			return true
		}
	}
	return false
}
