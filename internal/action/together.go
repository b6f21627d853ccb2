package action

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/job/yamldoc"
	"github.com/gpujob/gpujob/internal/play"
)

// Together queues operations with no wait between them: on streams, or as a graph.
type Together struct {
	Operations []*Operation
	Streams    []play.Stream
	Via        string
}

// The ways, as a job names them.
const (
	viaStreams = "streams"
	viaGraph   = "graph"
	viaCapture = "capture"
	viaClone   = "clone"
)

// Operation is one item of `together`. One of its actions is set.
type Operation struct {
	Name   string // the job's, or one made from its place and its action
	Pos    diag.Pos
	Device int
	Stream int
	After  []int

	Launch     *Launch
	Copy       *Copy
	Memset     *Memset
	Call       *Call
	IsCallback bool
}

func (o *Operation) action() planner.Action {
	switch {
	case o.Launch != nil:
		return o.Launch
	case o.Copy != nil:
		return o.Copy
	case o.Memset != nil:
		return o.Memset
	}
	return o.Call
}

// Read reads the list, and the `via` beside it.
func (t *Together) Read(r *planner.Reader, entry yamldoc.Entry) string {
	t.Via, _ = r.Choice(r.Beside("via"), viaStreams, viaGraph, viaCapture, viaClone)
	if !r.Is(entry.Value, yamldoc.List) {
		r.Incomplete()
	}
	var streams, words []string // the names of t.Streams, and of the operations
	named, last := map[string]int{}, map[string]int{}
	for n, item := range entry.Value.Items {
		var o *Operation
		var what string
		on := r.OnDevice(item.Get("device"), func() { o, what = t.readOperation(r, item) })
		if o == nil {
			r.Incomplete()
			o = &Operation{Call: &Call{}}
		}
		o.Name, o.Device, o.After = fmt.Sprintf("operation %d (%s)", n+1, what), on, readAfter(r, item.Get("after"), named)
		t.checkDevice(r, o)
		// A queue belongs to one device, so a stream that moves on to another waits for its last operation.
		stream, _ := r.Text(item.Get("stream"))
		if earlier, found := last[stream]; found && t.Operations[earlier].Device != on {
			o.After = append(o.After, earlier)
		}
		last[stream], stream = n, fmt.Sprint(on, " ", stream)
		if !slices.Contains(streams, stream) {
			streams, t.Streams = append(streams, stream), append(t.Streams, play.Stream{Device: on})
		}
		o.Stream = slices.Index(streams, stream)
		t.readPriority(r, item.Find("priority"), o.Stream)
		if name, ok := r.Name(item.Get("name")); ok {
			if _, taken := named[name.Text]; taken {
				r.Fail(name.Pos, "there is an operation named %q already", name.Text)
			}
			o.Name, what, named[name.Text] = name.Text, name.Text, n
		}
		t.Operations, words = append(t.Operations, o), append(words, what)
	}
	const mostWords = 3
	if len(words) > mostWords {
		return fmt.Sprintf("%s and %d more", words[0], len(words)-1)
	}
	return strings.Join(words, ", ")
}

func (t *Together) checkDevice(r *planner.Reader, o *Operation) {
	switch {
	case t.Via == viaStreams || r.Unreachable():
	case o.Copy != nil && o.Copy.Parts.Crosses:
		r.Fail(o.Pos, "`via: %s` runs a graph, which cannot copy between devices", t.Via).Hint("leave out `via`")
	case o.Device != r.Device():
		r.Fail(o.Pos, "`via: %s` runs a graph on device %d, and this operation is for device %d", t.Via, r.Device(), o.Device).
			Hint("leave out `via`; or, if all are for one device, put `device` beside `together`")
	}
}

// readPriority gives a stream the priority that any of its operations names.
func (t *Together) readPriority(r *planner.Reader, entry yamldoc.Entry, stream int) {
	if entry.Key == nil {
		return
	}
	word, ok := r.Choice(entry, "normal", "low", "high")
	switch priority := map[string]device.Priority{"low": device.LowPriority, "high": device.HighPriority}[word]; {
	case !ok || r.Unreachable() || priority == device.NormalPriority:
	case t.Via != viaStreams:
		r.Fail(entry.Key.Pos(), "`priority` belongs to a stream, and `via: %s` runs a graph", t.Via)
	case t.Streams[stream].Priority != device.NormalPriority && t.Streams[stream].Priority != priority:
		r.Fail(entry.Value.Pos(), "an earlier operation gives this stream another priority").Hint("put this one on a `stream` of its own")
	default:
		t.Streams[stream].Priority = priority
	}
}

func readAfter(r *planner.Reader, list *yamldoc.Node, named map[string]int) (after []int) {
	for _, item := range list.Elements() {
		name, ok := r.Name(item)
		if n, found := named[name.Text]; found {
			after = append(after, n)
		} else if ok {
			r.Fail(name.Pos, "no earlier operation is named %q", name.Text).Hint("%s", diag.Suggest(name.Text, "earlier names", slices.Collect(maps.Keys(named))))
		}
	}
	return after
}

func (t *Together) readOperation(r *planner.Reader, item *yamldoc.Node) (_ *Operation, words string) {
	if !r.Mapping(item) {
		return nil, ""
	}
	entry := r.AtMostOne(item, "an operation has one action; begin the next with a dash", "launch", "copy", "memset", "call", "callback")
	if entry.Key == nil {
		if !item.Damaged {
			r.Fail(item.Pos(), "this operation does nothing").Hint("give it one of: launch, copy, memset, call, callback")
		}
		return nil, ""
	}
	o := &Operation{Pos: item.Pos(), IsCallback: entry.Key.Text == "callback"}
	switch entry.Key.Text {
	case "launch":
		o.Launch = &Launch{}
	case "copy":
		o.Copy = &Copy{}
	case "memset":
		o.Memset = &Memset{}
	default:
		o.Call = &Call{}
	}
	words = entry.Key.Text + " " + o.action().Read(r, entry)
	switch bench := entry.Value.Find("bench"); {
	case r.Unreachable():
	case bench.Key != nil:
		r.Fail(bench.Key.Pos(), "one operation of `together` cannot be timed alone").Hint("put `bench` beside `together`")
	case o.Launch != nil && t.Via != viaStreams && cmp.Or(o.Launch.Via, device.ViaParams) != device.ViaParams:
		r.Fail(entry.Value.Get("via").Pos(), "a graph takes its arguments only as `params`")
	case o.IsCallback:
		checkCallback(r, o.Call)
	case o.Call != nil && (t.Via == viaGraph || t.Via == viaClone):
		r.Fail(entry.Key.Pos(), "a `call` is no node of a graph").Hint("`via: capture` takes the work that it queues; a `callback` runs on the host")
	}
	return o, words
}

func checkCallback(r *planner.Reader, call *Call) {
	reachable := []device.Memory{device.HostMemory, device.PinnedMemory, device.NoncoherentMemory, device.ManagedMemory, device.ManagedHostMemory}
	for _, arg := range call.Args {
		if arg.IsStream {
			r.Fail(arg.Pos, "a callback must not use the device, so it takes no stream")
		} else if arg.Pointer != nil {
			if a := r.ArrayOf(arg.Pointer.Array); a != nil && !slices.Contains(reachable, a.Memory) {
				r.Fail(arg.Pos, "a callback runs on the host, which cannot reach %s", a.Name).Hint("give it `memory: pinned`, or `copy` it to a buffer that has")
			}
		}
	}
}

// Effects is those of all its operations.
func (t *Together) Effects() plan.Effects {
	steps := make([]*plan.Step, len(t.Operations))
	for n, o := range t.Operations {
		steps[n] = &plan.Step{Action: o.action()}
	}
	effects := plan.EffectsOf(steps...)
	effects.Launches, effects.Overlaps = true, true
	return effects
}

// IsConst answers for the launch that has the nth of all the arguments.
func (t *Together) IsConst(s *play.Step, nth int) bool {
	for _, o := range t.Operations {
		count := len(o.action().Effects().Passes)
		if nth < count {
			return o.Launch != nil && o.Launch.IsConst(s, nth)
		}
		nth -= count
	}
	return false
}

// Precheck checks each launch.
func (t *Together) Precheck(known *play.Precheck) error {
	var problems diag.List
	for _, o := range t.Operations {
		if o.Launch != nil {
			problems.Add(o.Launch.Precheck(known.On(o.Device)))
		}
	}
	return problems.Err()
}

// Compile compiles each operation.
func (t *Together) Compile(s *play.Step) (play.Compiled, error) {
	b := &bundle{Together: t, step: s}
	for _, o := range t.Operations {
		if err := s.On(o.Device, func() error { return b.add(o) }); err != nil {
			return play.Compiled{}, err
		}
	}
	return play.Compiled{Reads: b.reads, Run: b.run}, nil
}
