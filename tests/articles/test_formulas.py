import numpy as np
import pytest
import statsmodels.api as sm
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.neighbors import KNeighborsRegressor

from rumorscope.articles.calibration import Calibration
from rumorscope.articles.curves import CI, GR, LO, PP, refitted
from rumorscope.articles.neighbours import NeighbourModel, Variant, neighbour_means, weight_grid
from rumorscope.articles.profile import profile_of
from rumorscope.articles.rated import rated_from
from rumorscope.articles.regression import RegressionModel, tf_idf

WEIGHTS = np.array([[0.4, 0.9, 0.01, 0.6], [1.5, 0.6, 4.8, 2.4]])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize(
    ("curve", "rate", "inside", "at_zero", "at_one"),
    [(GR, 0.005, 2.128, 5, 1), (LO, 0.005, 3.384, 4.3979, 1), (PP, 0.01, 2.381, 5, 1), (CI, 0.01, 3.572, 1.9086, 5)],
)
def test_published_curves(curve, rate, inside, at_zero, at_one):
    assert curve(np.array([rate, 0, 1])) == pytest.approx([inside, at_zero, at_one], abs=1e-3)


def test_refitted_slopes_are_those_of_least_squares(rng):
    rates, ratings = rng.uniform(0.001, 0.02, (60, 4)), rng.uniform(1, 5, 60)
    design = np.column_stack([np.log(rates[:, 0]), rates[:, 1], np.log(rates[:, 2]), rates[:, 3]])
    expected = sm.OLS(ratings, sm.add_constant(design)).fit().params[1:]
    assert [curve.slope for curve in refitted(rates, ratings)] == pytest.approx(expected)


def test_an_indicator_that_never_occurs_gets_a_flat_curve(rng):
    rates, ratings = rng.uniform(0, 0.02, (40, 4)) * [0, 0, 1, 1], rng.uniform(1, 5, 40)
    for curve in refitted(rates, ratings)[:2]:
        assert curve(np.array([0, 0.5])) == pytest.approx(ratings.mean())


@pytest.mark.parametrize("power", [1, 2])
def test_static_means_agree_with_scikit_learn(rng, power):
    known, points, ratings = rng.uniform(1, 5, (109, 4)), rng.uniform(1, 5, (40, 4)), rng.integers(1, 6, 109)
    expected = [
        KNeighborsRegressor(22).fit(known * w, ratings**power).predict(points * w) ** (1 / power) for w in WEIGHTS
    ]
    assert neighbour_means(points, known, ratings, WEIGHTS, Variant(power=power)) == pytest.approx(np.array(expected))


def test_the_dynamic_model_learns_its_own_rounded_scores(rng):
    known, points, ratings = rng.uniform(1, 5, (35, 4)), rng.uniform(1, 5, (20, 4)), rng.integers(1, 6, 35)
    means = neighbour_means(points, known, ratings, WEIGHTS, Variant(dynamic=True))[1]
    for point, mean in zip(points, means, strict=True):
        assert mean == pytest.approx(
            KNeighborsRegressor(7).fit(known * WEIGHTS[1], ratings).predict([point * WEIGHTS[1]])[0]
        )
        known, ratings = np.vstack([known, point]), np.append(ratings, round(mean))


def test_tied_neighbours_all_count():
    assert neighbour_means(np.ones((1, 4)), np.ones((5, 4)), np.arange(1, 6), WEIGHTS, Variant()).tolist() == [[3], [3]]


def test_a_small_tribe_is_not_outvoted_by_a_large_one_nearby(rng):
    sizes = [(1, 3, 40), (4, 3, 2), (4.6, 5, 40)]
    known = np.vstack([rng.normal(place, 0.02, (size, 4)) for place, _, size in sizes])
    ratings, point = np.concatenate([[rating] * size for _, rating, size in sizes]), np.full((1, 4), 4.0)
    assert neighbour_means(point, known, ratings, WEIGHTS, Variant())[0, 0] > 4.5
    assert neighbour_means(point, known, ratings, WEIGHTS, Variant(tribes=True))[0, 0] == 3


def test_the_search_finds_the_indicator_that_matters(rng):
    rates = rng.uniform(0.001, 0.02, (200, 4))
    model = NeighbourModel.fit(rates, np.round(1 + 200 * rates[:, 3]), Variant())
    assert model.place(rates).std(axis=0).argmax() == 3
    assert model.calibration.beats_median
    assert len(weight_grid(1 / 3)) == 4**4 - 3**4


def test_the_margin_covers_four_in_five(rng):
    margin = Calibration.of(rng.normal(3, 1, 20_000), np.full(20_000, 3)).margin
    assert margin == pytest.approx(1.2816, abs=0.02)


def test_tf_idf_agrees_with_scikit_learn(invented):
    rated, profiles = rated_from(invented(30, 0))
    oracle = TfidfVectorizer(analyzer=lambda profile: profile.terms.elements(), min_df=2, sublinear_tf=True).fit(
        profiles
    )
    new = profile_of(invented(1, 1)["text"][0])
    vector = tf_idf(new.terms, RegressionModel.fit(profiles, rated.ratings).idf)
    assert [vector.get(term, 0) for term in oracle.get_feature_names_out()] == pytest.approx(
        oracle.transform([new]).toarray()[0]
    )
