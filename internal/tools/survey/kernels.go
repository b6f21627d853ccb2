package main

import (
	"slices"
	"strings"

	"github.com/gpujob/gpujob/internal/job/plan"
	"github.com/gpujob/gpujob/internal/toolchain/kernelsource"
)

// kernelNames returns every kernel as a job would name it, and the templates whose arguments the source does not spell.
func kernelNames(source *kernelsource.Unit, most int) (names []plan.Name, unnamed []kernelsource.Kernel) {
	for _, k := range source.Kernels {
		if !k.Defined {
			continue
		}
		instances := spread(k.Instances, most)
		if k.Template == nil {
			instances = [][]string{nil}
		} else if len(instances) == 0 {
			unnamed = append(unnamed, k)
		}
		for _, arguments := range instances {
			name := source.Spell(k, arguments)
			if !slices.ContainsFunc(names, func(other plan.Name) bool { return other.Text == name }) {
				names = append(names, plan.Name{Text: name, Pos: k.Pos})
			}
		}
	}
	return names, unnamed
}

// spread returns at most so many of a list's items, at even steps from its first to its last.
func spread[T any](list []T, most int) []T {
	if len(list) <= most {
		return list
	}
	chosen := make([]T, most)
	for n := range chosen {
		chosen[n] = list[n*(len(list)-1)/max(most-1, 1)]
	}
	return chosen
}

// guesses returns lists of template arguments that a user might give k.
func guesses(k kernelsource.Kernel) [][]string {
	var lists [][]string
	for _, guess := range []struct{ firstType, laterTypes, value string }{
		{"float", "float", "32"}, {"int", "int", "4"}, {"float", "int", "1"}, {"int", "std::plus<int>", "32"},
		{"__half2", "__half2", "0"},
	} {
		var arguments []string
		typeName := guess.firstType
		for _, parameter := range k.Template {
			if parameter.Default != "" {
				break
			}
			if kind := strings.TrimRight(parameter.Type, ". "); kind == "class" || kind == "typename" {
				arguments, typeName = append(arguments, typeName), guess.laterTypes
			} else {
				arguments = append(arguments, "("+k.Bind(kind, arguments)+")"+guess.value)
			}
		}
		lists = append(lists, arguments)
	}
	return lists
}
