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

modules:
  fourier: {source: kernels/fourier.hip}

steps:
  - name: transform
    launch: {kernel: fourier, threads: N, block: 64, args: [signal, spectrum, N]}
    verify:
      spectrum:
        python: fourier_reference.py:spectrum
        args: [signal]
        atol: 1e-10
