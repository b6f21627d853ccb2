package plan

// Action is what a step does. Package action has the kinds. Everything else knows an action only by its effects.
type Action interface {
	Effects() Effects
}

// Effects is all that an action may change or depend on, apart from the arrays that its formulas read.
type Effects struct {
	Writes   []Write     // arrays that get new contents
	Swaps    []Swap      // buffers that exchange their memory
	Unloads  []string    // modules whose globals lose their contents
	RunsCode bool        // the code under test runs, and may write any array that it has ever been able to reach
	Launches bool        // the device does what is under test, such as a kernel or a copy, so --prove asks whether the checks would miss it
	Overlaps bool        // it may use several streams
	Passes   []*Argument // what that code is given
	Checks   bool        // the action counts as a check, with no `verify`
	External bool        // something outside the job sees its arrays, so that other random values might not do
	Opens    []string    // paths that it may read
	Saves    []Name      // paths that it writes, relative to --out
}

// Write gives an array new contents. Values is nil if the job does not spell them out.
type Write struct {
	Array  Name
	Values *Values
	From   string // the array that a copy takes them from
}

// Swap is the names of two buffers.
type Swap [2]string

// EffectsOf adds up the effects of steps, and of the steps inside them.
func EffectsOf(steps ...*Step) Effects {
	var all Effects
	for step := range Walk(steps) {
		if step.Action == nil {
			continue
		}
		e := step.Action.Effects()
		all = Effects{
			Writes: append(all.Writes, e.Writes...), Swaps: append(all.Swaps, e.Swaps...), Unloads: append(all.Unloads, e.Unloads...),
			RunsCode: all.RunsCode || e.RunsCode, Launches: all.Launches || e.Launches, Passes: append(all.Passes, e.Passes...),
			Checks: all.Checks || e.Checks, External: all.External || e.External, Overlaps: all.Overlaps || e.Overlaps,
			Opens: append(all.Opens, e.Opens...), Saves: append(all.Saves, e.Saves...),
		}
	}
	return all
}
