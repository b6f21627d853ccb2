"""Writes the spectrum of FOLDER/signal.npy to FOLDER/reference.npy, as rows of real and imaginary parts."""
import sys
from pathlib import Path

import numpy as np


def main(folder: Path) -> None:
    spectrum = np.fft.fft(np.load(folder / "signal.npy"))
    np.save(folder / "reference.npy", np.stack([spectrum.real, spectrum.imag], axis=1))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
