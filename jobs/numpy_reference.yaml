description: A direct Fourier transform, checked against NumPy's FFT. It needs python3 with NumPy.
tags: [gallery, numpy]

params:
  N: 200

buffers:
  signal:
    type: f64
    count: N
    init: normal(0, 1)
  spectrum: {type: f64, shape: [N, 2]}
  reference: {type: f64, shape: [N, 2]}

modules:
  fourier: {source: kernels/fourier.hip}

steps:
  - name: NumPy computes the reference
    exec:
      command: [python3, fourier_reference.py, $dir]
      in: [signal]
      out: [reference]

  - name: transform
    launch: {kernel: fourier, threads: N, block: 64, args: [signal, spectrum, N]}
    verify:
      spectrum:
        equals: reference[i]
        atol: 1e-10
