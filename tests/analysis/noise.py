"""Timing noise as a shared machine makes it."""

import numpy as np
from scipy.signal import lfilter


def log_noise(rng, shape, spread, correlation):
    """Heavy-tailed (Student's t, 3 degrees of freedom), and autocorrelated along the last axis."""
    shocks = rng.standard_t(3, shape) * spread / np.sqrt(3)
    return lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], shocks)
