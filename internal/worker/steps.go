package worker

import (
	"reflect"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/gpujob/gpujob/internal/action"
	"github.com/gpujob/gpujob/internal/job/plan"
)

// A step's action is an interface, so it travels after the step's other fields, whose Kind says what type to decode it into.

// stepFields is a step that is encoded as any struct is.
type stepFields plan.Step

func encodeStep(encoder *msgpack.Encoder, value reflect.Value) error {
	fields := stepFields(value.Interface().(plan.Step))
	act := fields.Action
	fields.Action = nil
	return encoder.EncodeMulti(fields, act)
}

func decodeStep(decoder *msgpack.Decoder, value reflect.Value) error {
	step := value.Addr().Interface().(*plan.Step)
	if err := decoder.Decode((*stepFields)(step)); err != nil {
		return err
	}
	for _, kind := range action.Kinds {
		if kind.Key == step.Kind {
			step.Action = kind.New()
			return decoder.Decode(step.Action)
		}
	}
	return decoder.DecodeNil()
}
