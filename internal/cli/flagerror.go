package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gpujob/gpujob/internal/diag"
)

// flagForms says what a flag of each type takes.
var flagForms = map[string]string{
	"bool": "true or false", "int": "a whole number", "uint64": "a whole number, 0 or more",
	"duration": "a time with its unit, such as 30s or 2m",
}

// explainFlag puts the flag parser's error in plain words, with the fix.
func explainFlag(command *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		if flag := invalid.GetFlag(); flagForms[flag.Value.Type()] != "" {
			return fmt.Errorf("--%s is %q, and must be %s", flag.Name, invalid.GetValue(), flagForms[flag.Value.Type()])
		}
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		name := unknown.GetSpecifiedName()
		if letters := unknown.GetSpecifiedShortnames(); letters != "" {
			name = letters // as in -device
		}
		if nearest, ok := diag.Nearest(name, flagNames(command.Flags())); ok {
			return fmt.Errorf("%w; did you mean --%s?", err, nearest)
		}
	}
	return err
}
