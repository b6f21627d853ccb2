description: Jacobi sweeps until nothing moves. The edges hold a harmonic function, so that is the answer inside too.
tags: [gallery]

params: {ROWS: 14, COLUMNS: 19}

x-let: &plate
  harmonic: (row * row - col * col + 3 * row * col) / 100.0 + 5
  on_edge: row == 0 || col == 0 || row == ROWS - 1 || col == COLUMNS - 1

buffers:
  now: {type: f64, shape: [ROWS, COLUMNS]}
  next: {type: f64, shape: [ROWS, COLUMNS]}
  moved: {type: u32, count: 1}

modules:
  jacobi: {source: kernels/jacobi.hip}

steps:
  - name: fix the edges
    let: *plate
    write:
      now: select(on_edge, harmonic, 0)

  - name: sweep until it converges
    for: sweep in range(2000)
    until: moved == 0
    steps:
      - write: {moved: 0}
      - launch: {kernel: sweep, threads: [COLUMNS, ROWS], block: [8, 8], args: [now, next, moved, 1e-9, ROWS, COLUMNS]}
      - swap: [now, next]
    let: *plate
    verify:
      now: {equals: harmonic, atol: 1e-7}
