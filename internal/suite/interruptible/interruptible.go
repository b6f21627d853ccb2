// Package interruptible lets a caller stop waiting for work that cannot itself be stopped, such as evaluating a job's formulas.
package interruptible

import "context"

// Do returns the result of work, or the context's error as soon as the context ends. The work then goes on unheeded.
func Do[T any](ctx context.Context, work func() T) (T, error) {
	done := make(chan T, 1)
	go func() { done <- work() }()
	select {
	case result := <-done:
		return result, nil
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
