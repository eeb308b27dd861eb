"""The indices of Wang, Chao and Yu (2021). The last axis holds support, deny, query and comment."""

import numpy as np


def di(counts: np.ndarray) -> np.ndarray:
    """Denial index: (D - S) / (D + S)."""
    support, deny = counts[..., 0], counts[..., 1]
    return _ratio(deny - support, deny + support)


def ri(counts: np.ndarray) -> np.ndarray:
    """Redundancy index: C / (S + D + Q + C)."""
    return _ratio(counts[..., 3], counts @ np.ones(4))


def dei(counts: np.ndarray) -> np.ndarray:
    """Debunking effectiveness index: DI / RI."""
    return _ratio(di(counts), ri(counts))


INDICES = {"di": di, "ri": ri, "dei": dei}


def why_undefined(counts: np.ndarray) -> str | None:
    support, deny, query, comment = counts
    if not support + deny + query + comment:
        return "No replies, so no index is defined."
    if not support + deny:
        return "No reply supports or denies the claim, so DI and DEI are undefined."
    if not comment:
        return "No reply is a mere comment, so RI is 0 and DEI is undefined."
    return None


def _ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    return top / np.where(bottom > 0, bottom, np.nan)
