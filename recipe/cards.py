"""Leave verdicts to `accurate`, and count the errors of `cascade` on development pairs that neither part trained on.

python recipe/cards.py accurate.parquet
"""

import json
import sys
from dataclasses import asdict, replace

from rumorscope.models.base import MINILM, base_model
from rumorscope.models.cascade import Cascade
from rumorscope.models.weights import SHIPPED, Card, load, save
from rumorscope.sources.pairs import read_labelled_pairs
from rumorscope.training.calibration import confusion
from rumorscope.training.examples import examples

if __name__ == "__main__":
    fast, weights = load(SHIPPED["fast"])
    save(SHIPPED["fast"], replace(fast, verdicts_by="accurate"), weights)
    dev, card = read_labelled_pairs(sys.argv[1]).filter(split="dev"), Card(MINILM, verdicts_by="accurate")
    reading = Cascade(card).read(dev.select("claim", "text", "context").rows())
    card = replace(card, confusion=confusion(reading, examples(base_model(), dev), dev["natural"].to_numpy()))
    (SHIPPED["cascade"] / "model.json").write_text(json.dumps(asdict(card)) + "\n")
