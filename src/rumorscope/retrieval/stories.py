"""Which claims tell the same story."""

import numpy as np
from scipy.sparse import vstack
from scipy.sparse.csgraph import connected_components
from sklearn.feature_extraction.text import TfidfVectorizer

from rumorscope.text import terms

SAME_STORY = 0.35


def stories(claims: list[str]) -> np.ndarray:
    """Number the claims so that those in the same or nearly the same words share a number."""
    distinct, inverse = np.unique(np.array(claims, object), return_inverse=True)
    words = TfidfVectorizer(analyzer=terms).fit_transform(distinct)
    alike = vstack([words[start : start + 1000] @ words.T >= SAME_STORY for start in range(0, len(distinct), 1000)])
    return connected_components(alike, directed=False)[1][inverse]
