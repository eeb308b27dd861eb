"""The behavioural tests on COVIDLies' 62 misconceptions, which no model here is trained on.

python benchmarks/checklist.py DATA [--model fast two-stage]
"""

import argparse
from pathlib import Path

import polars as pl

from rumorscope.api.evaluation import checklist
from rumorscope.evaluation.intervals import rate

TARGETS = {
    "the claim itself is support": ["the claim itself"],
    "its negation is deny": ["negated"],
    "with a place or number changed, it is not support": ["another place", "another number"],
}


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", nargs="+", default=["fast"])
    arguments = parser.parse_args()
    claims = pl.read_csv(arguments.data / "covidlies-claims/covid_lies.csv", infer_schema=False)
    claims = claims.unique("misconception_id", keep="first", maintain_order=True).select(claim="misconception")
    for model in arguments.model:
        result = checklist(claims, model=model, language="en")
        print(f"# {model}\n\n{result}\n")
        for target, tests in TARGETS.items():
            cases = result.cases.filter(pl.col("test").is_in(tests))
            value, low, high = rate(cases["passed"], cases["original_claim"])
            print(f"{target}: {cases['passed'].sum()} of {len(cases)}, {value:.3f} ({low:.3f} to {high:.3f})")


if __name__ == "__main__":
    main()
