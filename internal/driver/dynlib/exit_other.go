//go:build !race

package dynlib

// skipExitHandlers has nothing to do: Go ends a process without calling C's exit.
func skipExitHandlers() {}
