import numpy as np


def spectrum(signal: np.ndarray) -> np.ndarray:
    """gpujob takes each complex number as its real and its imaginary part."""
    return np.fft.fft(signal)
