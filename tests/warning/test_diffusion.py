"""Each fit recovers the parameters of curves made independently of it."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp

from rumorscope.warning.paper.diffusion import SEIZ, SIS, SPIKEM, diffusion_features, seiz_change

HOURS = np.arange(49)
RATES = {"beta": 0.7, "b": 0.4, "l": 0.6, "p": 0.3, "epsilon": 0.05, "rho": 0.5}
START = {"infected": 0.01, "exposed": 0.02, "sceptics": 0.03}


def test_sis_recovers_the_rates_of_its_closed_form():
    beta, alpha, first = np.array([[0.5, 0.1, 0.01], [0.9, 0.45, 0.03], [0.25, 0.05, 0.02]]).T[..., None]
    limit = 1 - alpha / beta
    fit = SIS.fit(limit / (1 + (limit / first - 1) * np.exp((alpha - beta) * HOURS)))
    assert fit["beta"] == pytest.approx(beta[:, 0], rel=0.02)
    assert fit["alpha"] == pytest.approx(alpha[:, 0], rel=0.02)


def seiz_as_published():
    def change(_, state):
        s, e, i, z = state
        beta, b, ell, p, epsilon, rho = RATES.values()
        return [
            -beta * s * i - b * s * z,
            (1 - p) * beta * s * i + (1 - ell) * b * s * z - rho * e * i - epsilon * e,
            p * beta * s * i + rho * e * i + epsilon * e,
            ell * b * s * z,
        ]

    return solve_ivp(change, (0, 48), [0.94, 0.02, 0.01, 0.03], t_eval=HOURS, rtol=1e-9, atol=1e-12).y[2:3]


def test_seiz_keeps_its_population():
    assert sum(seiz_change(*np.random.default_rng(0).random((4, 9)), RATES)) == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("free", [("beta", "b", "rho"), ("l", "p", "epsilon")])
def test_seiz_recovers_three_rates_at_a_time(free):
    """One curve does not pin down all six."""
    fit = SEIZ.fit(seiz_as_published(), 30, **START, **{name: RATES[name] for name in RATES if name not in free})
    assert {name: fit[name][0] for name in free} == pytest.approx({name: RATES[name] for name in free}, rel=0.03)


def test_seiz_follows_the_curve_with_everything_free():
    assert SEIZ.curve(49, **SEIZ.fit(seiz_as_published())) == pytest.approx(seiz_as_published(), abs=0.005)


def test_spikem_recovers_its_daily_cycles():
    true = {"p_a": 0.6, "p_p": 22, "p_s": 3, "q_a": 0.02, "q_p": 26, "q_s": -2, "n": 1.8, "beta_n": 0.6, "shock": 0.1}
    new, left = [0.0], true["n"]
    for n in range(48):
        outside = [0.02 * (np.sin(2 * np.pi * (t - 2) / 26) + 1) + 0.1 * (t == 0) for t in range(n + 1)]
        pressure = sum((new[t] + outside[t]) * 0.6 / 1.8 * (n + 1 - t) ** -1.5 for t in range(n + 1))
        new.append((1 - 0.3 * (np.sin(2 * np.pi * (n + 4) / 22) + 1)) * left * pressure)
        left -= new[-1]
    fit = SPIKEM.fit(np.array([new[1:]]), 100, noise=0)
    assert {name: value[0] for name, value in fit.items()} == pytest.approx(true, rel=0.03)


def test_a_story_of_one_post_or_one_hour_still_has_finite_features():
    assert np.isfinite(diffusion_features(np.array([[1.0, 1.0], [1.0, 5000.0]]))).all()
