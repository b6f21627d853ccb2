package cli

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/gpujob/gpujob/internal/device"
	"github.com/gpujob/gpujob/internal/diag"
	"github.com/gpujob/gpujob/internal/worker"
)

func (a *app) devicesCommand() *cobra.Command {
	var config worker.Config
	command := &cobra.Command{
		Use:     "devices",
		Short:   "List the devices that were found, and why the rest were not",
		Example: "  gpujob devices\n  gpujob devices --toolkit /opt/rocm-6.3.3",
		Args:    needs("no arguments", 0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			lister := worker.Start(config, a.log)
			defer lister.Close()
			families, err := lister.List(command.Context())
			for _, family := range families {
				fmt.Fprintln(a.stdout, diag.Printable(describeFamily(family)))
			}
			return err
		},
	}
	command.Flags().StringVar(&config.Toolchain.Toolkit, "toolkit", "", "take the runtime from this `folder` alone")
	return command
}

func describeFamily(family worker.Family) string {
	if family.Devices == nil {
		return fmt.Sprintf("%-7s none: %s", family.Kind, strings.ReplaceAll(family.Why.Error(), "\n", "\n      "))
	}
	lines := make([]string, len(family.Devices))
	for n, info := range family.Devices {
		lines[n] = describeDevice(info)
	}
	for _, problem := range family.Why {
		lines = append(lines, problem.Error())
	}
	return strings.Join(lines, "\n")
}

func describeDevice(info device.Info) string {
	text := fmt.Sprintf("%-7s %s (%s%s), %d compute units, warps of %d, %s", info.ID, info.Name, info.Arch, info.Features,
		info.ComputeUnits, info.WarpSize, humanize.IBytes(uint64(info.Memory)))
	for _, detail := range []string{info.Driver, info.PCI, info.UUID} {
		if detail != "" {
			text += "\n        " + detail
		}
	}
	return text
}
