"""Find the steps and the slow drift in a history of measurements.

A series that repeats itself exactly needs no statistics: each move is a step. A noisy one is taken
for a hidden level that now and then jumps, seen through one of several kinds of noise. That gives
the probability of a jump at each point; a step is where enough of it gathers. What a gradual ramp
explains better is drift instead. Where a series is noisy only in stretches, those alone tell how
large the noise is.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

MAX_POINTS = 10_000
MIN_EFFECT = 0.005  # In a noisy series, a smaller change is never reported.

# A stretch is flat if MIN_FLAT points are equal, or if around each of MIN_QUIET points the usual move
# is under QUIET_SHARE of that in the noisiest stretch.
MIN_FLAT = 6
MIN_QUIET = 20
QUIET_SHARE = 0.15
MIN_NOISY = 5  # Fewer points show nothing of their noise.

JUMP_RATE = 0.01
OUTLIER_RATE = 0.02
REACH = 20  # Jumps and outliers are spread as if over this many standard deviations.
CORRELATIONS = (0.0, 0.2, 0.4, 0.55, 0.7, 0.85)
UPPER_MODE_SHARES = (0.15, 0.3, 0.5, 0.7, 0.85)
MODE_WIDTH = 0.4  # The spread within each of two modes, as a part of the whole spread.
MAX_LEVELS = 512

SLACK = 2  # A step needs STEP_PROBABILITY within this many points of it.
STEP_PROBABILITY = 0.5

# What a step or a ramp must take off the squared error, in units of the noise's long-run variance.
STEP_COST = 10
RAMP_COST = 16
DRIFT_GAIN = 24  # For a ramp to be reported.
MIN_RAMP = 10

# A fit to n points hides some of the noise's correlation, so this much over n is added back.
STEP_BIAS = 5
RAMP_BIAS = 14

# Asked every night, the detector would take each run of bad nights for a step before it had passed.
# So for a level seen on under BRIEF nights, nights times height must reach this many deviations.
BRIEF = 10
BRIEF_AREA = 25


@dataclass(frozen=True)
class Change:
    """The level was `before` until index `start`, and is `after` from `end`. In a step they are equal."""

    start: int
    end: int
    before: float
    after: float

    @property
    def effect(self) -> float:
        """The relative change: 0.02 is 2% up. From zero, it is infinite."""
        if self.before == 0:
            return math.copysign(math.inf, self.after) if self.after else 0.0
        return (self.after - self.before) / abs(self.before)

    def reaches(self, effect: float) -> bool:
        return self.after != self.before and abs(self.effect) >= effect


@dataclass(frozen=True)
class Detection:
    steps: list[Change]
    drifts: list[Change]


def detect(values: Sequence[float], tolerance: float = 0.0, *, exact: bool = False) -> Detection:
    """Find the changes of at least `tolerance`, relative to the level before them.

    `exact` says that the metric has no noise, which cannot be seen in one that moves most nights.
    """
    if len(values) > MAX_POINTS:
        raise ValueError(f"a series may have at most {MAX_POINTS:,} values")
    series = np.array(values, dtype=np.float64)
    if not np.isfinite(series).all():
        raise ValueError("every value must be a finite number")
    noisy = None if exact else _noisy_stretches(series)
    if noisy is not None:
        steps = _steps_between(series, noisy, tolerance)
        return _detect_in_noise(series, max(tolerance, MIN_EFFECT), noisy, steps)
    if exact or _is_noise_free(series):
        return _detect_exactly(series.tolist(), tolerance)
    if len(series) < MIN_NOISY:
        return Detection([], [])
    return _detect_in_noise(series, max(tolerance, MIN_EFFECT))


def _is_noise_free(series: Array) -> bool:
    """Whether most points repeat the one before. A coarse clock does that too, but keeps flickering."""
    moved = series[1:] != series[:-1]
    return 2 * int(moved.sum()) <= len(moved) and _flickers(series) <= 1


def _flickers(series: Array) -> int:
    return int(((series[1:-1] != series[:-2]) & (series[2:] == series[:-2])).sum())


def _scaled(series: Array) -> Array:
    """Noise grows with the level."""
    return np.log(series) if series.min() > 0 else series / (np.abs(series).max() or 1)


def _runs(mask: Mask) -> list[tuple[int, int]]:
    """The start and the end of each run of true values."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _noisy_stretches(series: Array) -> Mask | None:
    """Their points, if there is a flat stretch too. Most of them move, and not all one way."""
    if len(series) < MIN_FLAT + MIN_NOISY:
        return None
    moves = np.diff(_scaled(series))
    padded = np.pad(np.abs(moves), MIN_NOISY - 1, mode="reflect")
    usual = np.median(sliding_window_view(padded, 2 * MIN_NOISY - 1), axis=1)
    flat, noisy = np.zeros((2, len(series)), dtype=np.bool_)
    for start, end in _runs(moves == 0):
        flat[start : end + 1] |= end + 1 - start >= MIN_FLAT
    for start, end in _runs((usual <= QUIET_SHARE * usual.max()) & ~flat[1:] & ~flat[:-1]):
        if end + 1 - start >= MIN_QUIET:  # Its outer points may be noise that happened to fall near.
            flat[start and start + SLACK : end + 1 - SLACK * (end < len(moves))] = True
    for start, end in _runs(~flat):
        around = slice(max(start - 1, 0), end)  # With the moves into it and out of it.
        directions = np.sign(moves[around][moves[around] != 0])
        turns = np.count_nonzero(np.diff(directions))
        noisy[start:end] = end - start >= MIN_NOISY and 2 * len(directions) > end - start and turns >= 2
    return noisy if flat.any() and noisy.any() else None


def _steps_between(series: Array, noisy: Mask, tolerance: float) -> list[int]:
    """Those outside the noisy stretches, where a step may be far smaller than their noise."""
    is_coarse = _flickers(series) > 1
    found = []
    for start, end in _runs(~noisy):
        part = series[start:end]
        if not is_coarse and _is_noise_free(part):
            found += [start + step.start for step in _detect_exactly(part.tolist(), tolerance).steps]
        elif len(part) >= MIN_NOISY and part.min() < part.max():
            found += [start + step.start for step in _detect_in_noise(part, max(tolerance, MIN_EFFECT)).steps]
    return found


def _detect_exactly(values: list[float], tolerance: float) -> Detection:
    moves = [Change(at, at, *pair) for at, pair in enumerate(pairwise(values), 1) if pair[0] != pair[1]]
    steps = [move for move in moves if move.reaches(tolerance)]
    creeps = []
    for start, end in pairwise([0, *(step.start for step in steps), len(values)]):
        if small := [move for move in moves if start < move.start < end]:
            creeps.append(Change(small[0].start, small[-1].end, small[0].before, small[-1].after))
    return Detection(steps, [creep for creep in creeps if creep.reaches(tolerance)])


def _detect_in_noise(
    series: Array, min_effect: float, noisy: Mask | None = None, known: Sequence[int] = ()
) -> Detection:
    """`noisy` has the points that show the noise, by default all. `known` has steps among the others."""
    shown = np.ones(len(series), dtype=np.bool_) if noisy is None else noisy
    positive = series.min() > 0
    unit = float(np.abs(series).max())
    scaled = _scaled(series)
    spread = _spread(np.diff(scaled)[shown[1:] & shown[:-1]])
    calm = _without_outliers(scaled, spread)

    def course(start: int, end: int) -> Change:
        """How the level moves between two steps, if it does."""
        ramp = _best_ramp(calm[start:end])
        if ramp and ramp.gain > DRIFT_GAIN * _long_run_variance(
            _noise_in(calm[start:end] - ramp.fitted, shown[start:end]), RAMP_BIAS
        ):
            ends = ramp.fitted[[0, -1]].clip(scaled.min(), scaled.max())
            first, last = (np.exp(ends) if positive else ends * unit).tolist()
            return Change(start + ramp.start, start + ramp.end, first, last)
        level = median(series[start:end].tolist())
        return Change(start, start, level, level)

    jumps = _likely_jumps(_jump_probabilities((scaled - np.median(scaled)) / spread, shown))
    cuts = _without_onsets(scaled, _prune(calm, jumps, shown), shown)
    cuts = sorted([*known, *(cut for cut in cuts if all(abs(cut - step) > SLACK for step in known))])
    while True:
        courses = [course(start, end) for start, end in pairwise([0, *cuts, len(series)])]
        steps = [
            Change(cut, cut, earlier.after, later.before)
            for cut, (earlier, later) in zip(cuts, pairwise(courses), strict=True)
        ]
        # Steps too small to report are merged away, so that together they can make a drift.
        cuts = [step.start for step in steps if step.reaches(0 if step.start in known else min_effect)]
        if len(cuts) == len(steps):
            return Detection(steps, [drift for drift in courses if drift.reaches(min_effect)])


def _spread(moves: Array) -> float:
    """The noise's standard deviation, were it independent. Steps and outliers hardly affect it."""
    gaps = np.abs(moves)
    gaps[gaps < 1e-12] = 0  # Rounding, and too small to square.
    typical = 1.5 * np.median(gaps)
    for _ in range(3):
        typical = np.sqrt(np.mean(gaps[gaps <= 3.2 * typical] ** 2))
    resolution = gaps[gaps > 0].min(initial=1.0)
    return max(float(typical) / math.sqrt(2), float(resolution) / 2)


def _jump_probabilities(series: Array, noisy: Mask) -> Array:
    """The chance that each point starts a new level, for a series in units of its spread.

    This is the forward-backward algorithm, with the level as the hidden state. It runs for every
    kind of noise at once, and weighs the answers by how well each kind explains the noisy points.
    """
    grain = 1 / 8
    while len(levels := np.unique(np.round(series / grain)) * grain) > MAX_LEVELS:
        grain *= 1.5
    first, later = _densities(np.subtract.outer(series, levels).clip(-1e6, 1e6).astype(np.float32))
    first *= JUMP_RATE * min(grain, 1) / REACH
    later *= 1 - JUMP_RATE

    evidence = np.empty((*first.shape[:2], 1))
    belief = np.zeros(first.shape[1:])
    for at in range(len(series)):
        belief = belief * later[at] + first[at]
        evidence[at] = belief.sum(axis=1, keepdims=True)
        belief /= evidence[at]

    jumps = np.zeros_like(evidence)
    future = np.ones_like(belief)
    for at in range(len(series) - 1, 0, -1):
        future /= evidence[at]
        jumps[at] = (future * first[at]).sum(axis=1, keepdims=True)
        future = future * later[at] + jumps[at]

    fit = np.log(evidence[noisy]).sum(axis=0).ravel()
    return np.asarray(np.average(jumps[:, :, 0], axis=1, weights=np.exp(fit - fit.max())))


def _densities(errors: NDArray[np.float32]) -> NDArray[np.float32]:
    """By point, kind of noise and level: the density of a level's first point, and of a later one."""

    def normal(error: NDArray[np.float32], deviation: float) -> NDArray[np.float32]:
        exponent = np.maximum(error * error * (-0.5 / deviation**2), -30)
        return np.asarray(np.exp(exponent) / (deviation * math.sqrt(math.tau)))

    kinds = len(CORRELATIONS) + len(UPPER_MODE_SHARES)
    first, later = both = np.empty((2, len(errors), kinds, errors.shape[1]), dtype=np.float32)
    previous = np.roll(errors, 1, axis=0)
    for kind, correlation in enumerate(CORRELATIONS):
        first[:, kind] = normal(errors, 1 / math.sqrt(1 - correlation))
        later[:, kind] = normal(errors - correlation * previous, math.sqrt(1 + correlation))
    for kind, share in enumerate(UPPER_MODE_SHARES, start=len(CORRELATIONS)):
        gap = math.sqrt((1 - MODE_WIDTH**2) / (share * (1 - share)))
        lower, upper = (errors, errors - gap) if share <= 0.5 else (errors + gap, errors)
        mixture = (1 - share) * normal(lower, MODE_WIDTH) + share * normal(upper, MODE_WIDTH)
        first[:, kind] = later[:, kind] = mixture
    both *= 1 - OUTLIER_RATE
    both += OUTLIER_RATE / REACH
    return both


def _likely_jumps(probabilities: Array) -> list[int]:
    remaining = np.pad(probabilities, SLACK)
    windows = sliding_window_view(remaining, 2 * SLACK + 1)
    cuts: list[int] = []
    while True:
        window = windows[at := int(windows.sum(axis=1).argmax())]
        if window.sum() < STEP_PROBABILITY:
            return sorted(cuts)
        cuts.append(at - SLACK + int(window.argmax()))
        remaining[at : at + len(window)] = 0


def _without_outliers(series: Array, spread: float) -> Array:
    nearby = np.median(sliding_window_view(np.pad(series, 2, mode="reflect"), 5), axis=1)
    return np.where(np.abs(series - nearby) > 4 * spread, nearby, series)


class _Ramp(NamedTuple):
    start: int
    end: int
    fitted: Array
    gain: float
    """How much less squared error it leaves than a flat line."""


def _best_ramp(series: Array) -> _Ramp | None:
    """The least-squares fit that is flat, then a straight slope, then flat again."""
    if len(series) <= MIN_RAMP:
        return None
    knots = np.linspace(0, len(series) - 1, 17).round()
    starts, ends = (knots[side] for side in np.nonzero(knots - knots[:, None] >= MIN_RAMP))
    shapes = ((np.arange(len(series)) - starts[:, None]) / (ends - starts)[:, None]).clip(0, 1)
    shapes -= shapes.mean(axis=1, keepdims=True)
    overlaps = (shapes * (series - series.mean())).sum(axis=1)
    heights = overlaps / (shapes**2).sum(axis=1)
    best = (heights * overlaps).argmax()
    fitted = series.mean() + heights[best] * shapes[best]
    return _Ramp(int(starts[best]) + 1, int(ends[best]), fitted, float(heights[best] * overlaps[best]))


def _noise_in(residuals: Array, noisy: Mask) -> Array:
    return residuals[noisy] if noisy.sum() >= MIN_NOISY else residuals


def _long_run_variance(residuals: Array, bias: float) -> float:
    """The variance that independent noise would need, to make a mean as uncertain as this noise does."""
    squares = max(float(residuals @ residuals), 1e-24)
    correlation = float(residuals[1:] @ residuals[:-1]) / squares + bias / len(residuals)
    correlation = min(max(correlation, 0.0), 0.95)
    return squares / len(residuals) * (1 + correlation) / (1 - correlation)


def _prune(series: Array, cuts: list[int], noisy: Mask) -> list[int]:
    """Drop the cuts that split noise, or that only make a staircase of a slope."""
    residuals = np.concatenate([part - part.mean() for part in np.split(series, cuts)])
    variance = _long_run_variance(residuals[noisy], STEP_BIAS)

    @cache
    def cost(start: int, end: int) -> float:
        """Of explaining these points by a flat line or a ramp, whichever is less."""
        part = series[start:end]
        flat = float(part.var()) * len(part) / variance
        ramp = _best_ramp(part)
        return min(flat, flat - ramp.gain / variance + RAMP_COST) if ramp else flat

    def saving(start: int, cut: int, end: int) -> float:
        height = abs(series[cut:end].mean() - series[start:cut].mean())
        shortest = min(cut - start, end - cut)
        if shortest < BRIEF and shortest * height < BRIEF_AREA * math.sqrt(variance):
            return math.inf
        return cost(start, cut) + STEP_COST + cost(cut, end) - cost(start, end)

    bounds = [0, *cuts, len(series)]
    while savings := [saving(*bounds[index : index + 3]) for index in range(len(bounds) - 2)]:
        if max(savings) <= 0:
            break
        del bounds[savings.index(max(savings)) + 1]
    return bounds[1:-1]


def _without_onsets(series: Array, cuts: list[int], noisy: Mask) -> list[int]:
    """Drop the cuts where only the noise starts or stops: the flat level is a usual value of the noise."""

    def is_within(flat: slice, other: slice) -> bool:
        if noisy[flat].mean() > 0.5 or noisy[other].sum() < MIN_NOISY:
            return False
        low, high = np.quantile(series[other][noisy[other]], [0.1, 0.9])
        return bool(low <= np.median(series[flat]) <= high)

    sides = pairwise(slice(*bounds) for bounds in pairwise([0, *cuts, len(series)]))
    return [
        after.start for before, after in sides if not (is_within(before, after) or is_within(after, before))
    ]
