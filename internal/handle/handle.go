// Package handle lets the public packages pass internal values to one another without showing them.
package handle

// To holds a value. A public type embeds it under an unexported alias, and so gains nothing that its users can see.
type To[T any] struct{ value *T }

// New returns a handle to a value.
func New[T any](value *T) To[T] { return To[T]{value} }

func (h To[T]) get() *T { return h.value } //nolint:unused // Value calls it

// Value returns the value of the handle that a public type embeds.
func Value[T any](public interface{ get() *T }) *T { return public.get() }
