"""SIS, SEIZ and SpikeM, fitted to many stories' volumes at once by Levenberg-Marquardt. Rates are per hour."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

STORIES_AT_ONCE = 500
ITERATIONS = 15
# From a curve alone, the population cannot be told from the rates. It is taken as this many times the posts so far.
POPULATION = 2


@dataclass(frozen=True)
class Diffusion:
    curve: Callable[..., np.ndarray]
    """From a number of hours and an array of each parameter, to an array with one more axis, of hours."""
    parameters: Mapping[str, tuple[float, float, float]]
    """Each one's lower bound, starting value and upper bound."""

    def fit(self, observed: np.ndarray, iterations: int = ITERATIONS, **known: float) -> dict[str, np.ndarray]:
        """The parameters of each row, by least squares. Those that are `known` are held."""
        free = [name for name in self.parameters if name not in known]
        low, start, high = np.array([self.parameters[name] for name in free]).T

        def bounded(point: np.ndarray) -> dict[str, np.ndarray]:
            return dict(zip(free, np.moveaxis(low + (high - low) * expit(point), -1, 0), strict=True))

        def predict(point: np.ndarray) -> np.ndarray:
            return self.curve(observed.shape[1], **bounded(point), **known)

        distinct, inverse = np.unique(observed, axis=0, return_inverse=True)
        chunks = np.array_split(distinct, -(-len(distinct) // STORIES_AT_ONCE))
        origin = logit((start - low) / (high - low))
        return bounded(
            np.vstack([_least_squares(predict, rows, origin, iterations) for rows in chunks])[inverse.ravel()]
        )


def _least_squares(predict: Callable, observed: np.ndarray, origin: np.ndarray, iterations: int) -> np.ndarray:
    """SciPy fits one curve at a time, and ten thousand stories refitted every hour would take it a day."""
    point, damping, axes = np.tile(origin, (len(observed), 1)), np.full(len(observed), 1e-2), np.eye(len(origin))
    fitted, nudge = predict(point), 1e-6
    for _ in range(iterations):
        slopes = (predict(point[:, None] + nudge * axes) - fitted[:, None]) / nudge
        normal = slopes @ slopes.transpose(0, 2, 1) + damping[:, None, None] * axes
        trial = point + np.linalg.solve(normal, slopes @ (observed - fitted)[..., None])[..., 0].clip(-1, 1)
        tried = predict(trial)
        better = np.square(tried - observed).sum(axis=1) < np.square(fitted - observed).sum(axis=1)
        point[better], fitted[better] = trial[better], tried[better]
        damping = np.where(better, damping / 5, damping * 4).clip(1e-12, 1e6)
    return point


def _infected(change: Callable[..., list], start: list, hours: int) -> np.ndarray:
    """The first compartment, hour by hour, by the Runge-Kutta method."""
    state = np.array(np.broadcast_arrays(*change(*start), *start)[len(start) :])
    path = [state[0]]
    for _ in range(hours - 1):
        k1 = np.array(change(*state))
        k2 = np.array(change(*(state + k1 / 2)))
        k3 = np.array(change(*(state + k2 / 2)))
        state = (state + (k1 + 2 * k2 + 2 * k3 + np.array(change(*(state + k3)))) / 6).clip(0, 1)
        path.append(state[0])
    return np.stack(path, axis=-1)


def sis(hours: int, beta: np.ndarray, alpha: np.ndarray, infected: np.ndarray) -> np.ndarray:
    """The infected share of the population."""
    return _infected(lambda i: [beta * (1 - i) * i - alpha * i], [infected], hours)


def seiz_change(i: np.ndarray, s: np.ndarray, e: np.ndarray, z: np.ndarray, rates: Mapping[str, np.ndarray]) -> list:
    """The derivatives of the infected, susceptible, exposed and sceptical shares."""
    told, warned = rates["beta"] * s * i, rates["b"] * s * z
    persuaded = rates["rho"] * e * i + rates["epsilon"] * e
    believing, doubting = rates["p"] * told, rates["l"] * warned
    return [believing + persuaded, -told - warned, told - believing + warned - doubting - persuaded, doubting]


def seiz(
    hours: int, infected: np.ndarray, exposed: np.ndarray, sceptics: np.ndarray, **rates: np.ndarray
) -> np.ndarray:
    """The infected share of the population."""
    start = [infected, 1 - infected - exposed - sceptics, exposed, sceptics]
    return _infected(lambda i, s, e, z: seiz_change(i, s, e, z, rates), start, hours)


def spikem(hours: int, **given: np.ndarray) -> np.ndarray:
    """The new posts in each hour, after a shock in hour 0."""
    of = dict(zip(given, np.broadcast_arrays(*given.values()), strict=True))

    def wave(hour: int, name: str) -> np.ndarray:
        return of[f"{name}_a"] * (np.sin(2 * np.pi * (hour + of[f"{name}_s"]) / of[f"{name}_p"]) + 1)

    new, exposure = np.zeros((2, hours + 1, *of["n"].shape))
    uninformed, fading = of["n"], np.arange(hours, 0, -1) ** -1.5
    for n in range(hours):
        exposure[n] = new[n] + (n == 0) * of["shock"] + wave(n, "q")
        pressure = np.tensordot(fading[-n - 1 :], exposure[: n + 1], 1) * of["beta_n"] / of["n"]
        new[n + 1] = np.minimum((1 - wave(n + 1, "p") / 2) * (uninformed * pressure + of["noise"]), uninformed)
        uninformed = uninformed - new[n + 1]
    return np.moveaxis(new[1:], 0, -1)


_RATE, _SHARE, _FEW, _PERIOD, _SHIFT = (0, 0.3, 2), (0, 0.5, 1), (0, 0.02, 0.25), (6, 24, 48), (-24, 0, 24)
_INFECTED = (0, 0.02, 0.5)
SIS = Diffusion(sis, {"beta": (0, 0.6, 2), "alpha": _RATE, "infected": _INFECTED})
SEIZ = Diffusion(
    seiz,
    {"beta": _RATE, "b": _RATE, "l": _SHARE, "p": _SHARE, "epsilon": _RATE, "rho": _RATE}
    | {"infected": _INFECTED, "exposed": _FEW, "sceptics": _FEW},
)
SPIKEM = Diffusion(
    spikem,
    {"p_a": _SHARE, "p_p": _PERIOD, "p_s": _SHIFT, "q_a": (0, 0.01, 0.5), "q_p": _PERIOD, "q_s": _SHIFT}
    | {"n": (0.5, 1.5, 10), "beta_n": (0, 0.5, 5), "shock": (0, 0.2, 5), "noise": (0, 0.001, 0.1)},
)
EPIDEMIC = ("sis_beta", "sis_alpha", "seiz_beta", "seiz_b", "seiz_l", "seiz_p", "seiz_epsilon", "seiz_rho", "seiz_r_si")
SPIKES = tuple(f"spikem_{name}" for name in ("p_a", "p_p", "p_s", "q_a", "q_p", "q_s"))


def diffusion_features(so_far: np.ndarray) -> np.ndarray:
    """`EPIDEMIC` and `SPIKES`, from each story's count of posts at hours 0, 1, 2 and so on."""
    shares = so_far / so_far[:, -1:]
    z = SEIZ.fit(shares / POPULATION)
    z["r_si"] = ((1 - z["p"]) * z["beta"] + (1 - z["l"]) * z["b"]) / (z["rho"] + z["epsilon"])
    fits = {"sis": SIS.fit(shares / POPULATION), "seiz": z, "spikem": SPIKEM.fit(np.diff(shares))}
    named = {f"{model}_{name}": values for model, fit in fits.items() for name, values in fit.items()}
    return np.column_stack([named[name] for name in EPIDEMIC + SPIKES])
