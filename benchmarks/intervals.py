"""How often the intervals cover the truth, in simulated studies.

python benchmarks/intervals.py [--studies 2000] [--confusions benchmarks/confusions.json]

Each study has one claim, the six methods and posts that do not debunk, with 12 to 40 posts each. Replies are
clustered, and 1 to 5% support the claim. In half the studies the methods do not differ. The simulated model errs
as the shipped one is assumed to, plus or minus the whole difference between two of the measured sets.
"""

import argparse
import json
from functools import partial
from itertools import chain, permutations
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl

from rumorscope.debunking import estimates
from rumorscope.debunking.advice import advice
from rumorscope.debunking.indices import dei, di
from rumorscope.debunking.misreading import ErrorRates
from rumorscope.debunking.sample import sample
from rumorscope.debunking.tally import tally
from rumorscope.models import weights
from rumorscope.schema import METHODS, NO_METHOD, REPLY_STANCES

CHECKS = 300
CLUSTERING = 15
GROUPS = (*METHODS, NO_METHOD)


def rates(counts) -> np.ndarray:
    counts = np.asarray(counts, float).clip(1e-3)
    return counts / counts.sum(axis=1, keepdims=True)


def choose(probabilities: np.ndarray, random: np.random.Generator) -> np.ndarray:
    return (random.random((len(probabilities), 1)) > probabilities.cumsum(axis=1)[:, :-1]).sum(axis=1)


def true_shares(random: np.random.Generator, *, alike: bool) -> np.ndarray:
    some = random.uniform([0.01, 0.2, 0.03], [0.05, 0.55, 0.12], (len(GROUPS), 3))
    some[: len(METHODS)] = some[0] if alike else some[: len(METHODS)]
    some[-1] = random.uniform([0.1, 0.04, 0.05], [0.3, 0.15, 0.15])
    return np.column_stack([some, 1 - some.sum(axis=1)])


def simulate(shares: np.ndarray, assumed: ErrorRates, drift: np.ndarray, random: np.random.Generator) -> pl.DataFrame:
    """A row per reply, with its true stance and the model's labels."""
    group = np.arange(len(GROUPS)).repeat(random.integers(12, 41, len(GROUPS)))
    post = np.arange(len(group)).repeat(np.ceil(random.lognormal(2.6, 1, len(group))).astype(int))
    own_shares = rates(random.gamma(CLUSTERING * shares[group]))
    truth, debunks = choose(own_shares[post], random), group < len(METHODS)
    misread = [rates(rates(counts) + drift) for counts in (assumed.under_rumors, assumed.under_debunks)]
    guess = choose(np.array(misread)[debunks[post].astype(int), truth], random)
    # Methods are misread up to twice as often as assumed.
    misfiled = rates(assumed.methods) + random.uniform(0, 1) * (rates(assumed.methods) - np.eye(len(METHODS)))
    group[debunks] = choose(rates(misfiled)[group[debunks]], random)
    stances = pl.Series(REPLY_STANCES)
    replies = {"post_id": post, "method": pl.Series(GROUPS).gather(group[post]), "method_guessed": debunks[post]}
    return pl.DataFrame(replies | {"truth": stances.gather(truth), "stance": stances.gather(guess)}).with_columns(
        claim=pl.lit("claim"), id=pl.format("{}", pl.int_range(pl.len()) + random.integers(10**12)), stance_guessed=True
    )


def with_checks(replies: pl.DataFrame) -> pl.DataFrame:
    chances = sample(replies, CHECKS).select("id", sampling_probability="chance")
    unchecked = pl.col("sampling_probability").is_null()
    return replies.join(chances, "id", how="left").with_columns(
        model_stance="stance", stance=pl.when(unchecked).then("stance").otherwise("truth"), stance_guessed=unchecked
    )


def judge(replies: pl.DataFrame, errors: ErrorRates | None, shares: np.ndarray) -> dict:
    cells = [cell for cell in tally(replies).cells(pl.col("method")) if cell.claim]
    found = list(map(estimates.estimator(cells, errors), cells))
    truth = pl.DataFrame({"method": GROUPS, "true_di": di(shares), "true_dei": dei(shares)})
    table = estimates.table(found, errors).join(truth, "method")
    figures = {}
    for index in ("di", "dei"):
        low, high = pl.col(f"{index}_low"), pl.col(f"{index}_high")
        figures[f"{index}_covered"] = pl.col(f"true_{index}").is_between(low, high).mean()
        figures[f"{index}_width"] = (high - low).mean()
    winner = advice(found, {"claim": None})["winner"][0]
    best = METHODS[dei(shares[: len(METHODS)]).argmax()]
    return table.select(**figures).row(0, named=True) | {"named": winner is not None, "right": winner == best}


def one_study(study: int, assumed: ErrorRates, drifts: list[np.ndarray]) -> list[dict]:
    random, alike = np.random.default_rng(study), study % 2 == 0
    shares = true_shares(random, alike=alike)
    replies = simulate(shares, assumed, drifts[random.integers(len(drifts))], random)
    checked = with_checks(replies)
    ways = {
        "plain counting": (replies, None),
        "no checked labels": (replies, assumed),
        "300 checked labels": (checked, assumed),
        "those labels alone": (checked.filter(~pl.col("stance_guessed")), assumed),
    }
    return [{"way": way, "alike": alike} | judge(*given, shares) for way, given in ways.items()]


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--studies", type=int, default=2000)
    parser.add_argument("--confusions", type=Path, default=Path(__file__).with_name("confusions.json"))
    parser.add_argument("--model", default="fast")
    arguments = parser.parse_args()
    assumed = ErrorRates.from_confusion(weights.load(weights.locate(arguments.model))[0].confusion)
    measured = [rates(np.array(counts)[:4, :4]) for counts in json.loads(arguments.confusions.read_bytes()).values()]
    run = partial(one_study, assumed=assumed, drifts=[one - other for one, other in permutations(measured, 2)])
    with get_context("spawn").Pool() as workers:
        rows = list(chain.from_iterable(workers.map(run, range(arguments.studies))))
    alike = pl.col("alike")
    summary = (
        pl.DataFrame(rows)
        .group_by("way", maintain_order=True)
        .agg(
            pl.col("^.*_(covered|width)$").mean(),
            false_winners=pl.col("named").filter(alike).mean(),
            named_where_they_differ=pl.col("named").filter(~alike).mean(),
            rightly=pl.col("right").filter(~alike).mean(),
        )
    )
    print(summary.write_csv(float_precision=3))


if __name__ == "__main__":
    main()
