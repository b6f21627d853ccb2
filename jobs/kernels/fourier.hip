constexpr double turn = 6.283185307179586;

// A thread computes one frequency, as its real and its imaginary part.
__global__ void fourier(const double* signal, double* spectrum, int n) {
  const int frequency = blockIdx.x * blockDim.x + threadIdx.x;
  if (frequency >= n) return;
  double real = 0;
  double imaginary = 0;
  for (int time = 0; time < n; ++time) {
    const double angle = turn * (frequency * time % n) / n;
    real += signal[time] * cos(angle);
    imaginary -= signal[time] * sin(angle);
  }
  spectrum[2 * frequency] = real;
  spectrum[2 * frequency + 1] = imaginary;
}
