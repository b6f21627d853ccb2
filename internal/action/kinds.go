// Package action has the things that a step can do. Each is one type in one file, which says how it is read from a job,
// what it changes, and how it runs.
//
// An action crosses from the process that loads the job to the worker that plays it, so it is plain data in exported fields.
package action

import (
	"github.com/gpujob/gpujob/internal/job/planner"
	"github.com/gpujob/gpujob/internal/play"
)

// Kinds lists every action, by the key that a step has for it.
var Kinds = []planner.Kind{
	kind[Write]("write"),
	kind[Launch]("launch"),
	kind[Copy]("copy"),
	kind[Memset]("memset"),
	kind[Together]("together"),
	kind[Compile]("compile"),
	kind[Call]("call"),
	kind[Exec]("exec"),
	kind[Unload]("unload"),
	kind[Swap]("swap"),
	kind[Save]("save"),
}

// complete is a pointer to an action that can be both read and played.
type complete[T any] interface {
	*T
	planner.Action
	play.Action
}

func kind[T any, P complete[T]](key string) planner.Kind {
	return planner.Kind{Key: key, New: func() planner.Action { return P(new(T)) }}
}
