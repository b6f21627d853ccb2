package main

import (
	"fmt"
	"os/exec"
	"strconv"
)

// tileSide divides every matrix of product.yaml.
const tileSide = 128

func (l *lab) side(full int) int { return l.size(full/tileSide) * tileSide }

func (l *lab) python(work string, n int) start {
	return func() (*exec.Cmd, error) { return l.command("python3", "layers.py", work, strconv.Itoa(n)), nil }
}

// layers has the checks that real kernels need, beside the same kernels launched by CuPy and checked by NumPy in f64.
func layers(l *lab) ([]row, error) {
	side, length, rows := l.side(4096), l.size(1024), l.size(16384)
	took, err := medians(l.rounds, l.gpujob("run", "empty.yaml").wall, l.python("bare-product", side).printed,
		l.gpujob("run", "product.yaml", setN(side), "--set=ROWS=64", "--set=COLUMNS=64", "--set=DEPTH=16", "--set=DOWN=4", "--set=ACROSS=4").wall,
		l.python("product", side).wall,
		l.gpujob("run", "attention.yaml", setN(length)).wall, l.python("attention", length).wall,
		l.gpujob("run", "softmax.yaml", setN(rows)).wall, l.python("softmax", rows).wall)
	if err != nil {
		return nil, err
	}
	empty, bare := took[0], took[1]
	compared := func(work string, n int, share float64, goal target) row {
		return row{work, duration(took[n]), "CuPy with NumPy " + duration(took[n+1]), within(share, "theirs", took[n], took[n+1]), goal}
	}
	return []row{
		{work: "an empty job", gpujob: duration(empty), beside: "NumPy's bare f64 product " + duration(bare)},
		compared(fmt.Sprintf("a product of %d³, every element checked", side), 2, 0.5, within(1, "two empty jobs and the bare product", took[2], 2*empty+bare)),
		compared(fmt.Sprintf("attention of 8 × %d × 64", length), 4, 0.5, within(2, "an empty job", took[4], empty)),
		compared(fmt.Sprintf("softmax of %d × 8192", rows), 6, 1, wants("1 s", took[6] <= 1)),
	}, nil
}

func tuning(l *lab) ([]row, error) {
	matrix := l.gpujob("run", "product.yaml", setN(tileSide))
	took, err := medians(l.rounds, l.cold(matrix).wall, matrix.wall)
	if err != nil {
		return nil, err
	}
	rows := []row{{
		work: "a matrix of 108 small products, each with its own module", gpujob: duration(took[1]) + "; cold cache " + duration(took[0]),
		must: within(2, "warm when cold", took[0], took[1]),
	}}
	side := l.side(1024)
	took, err = medians((l.rounds+1)/2, l.cold(l.gpujob("tune", "product.yaml", setN(side))).wall, l.cold(l.python("tune", side)).wall)
	if err != nil {
		return rows, err
	}
	return append(rows, row{
		fmt.Sprintf("`gpujob tune` of those 108 at %d³, cold cache", side), duration(took[0]), "Kernel Tuner " + duration(took[1]),
		within(0.25, "theirs", took[0], took[1]), within(0.1, "theirs", took[0], took[1]),
	}), nil
}
