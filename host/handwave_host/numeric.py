"""Names for the kinds of NumPy array that the host passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Index = NDArray[np.intp]  # places in another array
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
