"""The credibility of single posts, by a CNN and an LSTM, and its mean over a story: CreditScore. Needs PyTorch."""

import copy
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
import torch
from sklearn.model_selection import GroupShuffleSplit
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from rumorscope.text import terms

LONGEST, EMBEDDING, FILTERS, WIDTH, POOL, STATE = 140, 50, 64, 5, 4, 70
DROPOUT, BATCH, EPOCHS = 0.25, 128, 10
VOCABULARY = 20_000
PADDING, UNKNOWN = 0, 1


class CnnLstm(nn.Module):
    def __init__(self, words: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(words + 2, EMBEDDING, padding_idx=PADDING)
        self.features = nn.Sequential(
            nn.Dropout(DROPOUT), nn.Conv1d(EMBEDDING, FILTERS, WIDTH), nn.ReLU(), nn.MaxPool1d(POOL)
        )
        self.lstm, self.output = nn.LSTM(FILTERS, STATE, batch_first=True), nn.Linear(STATE, 1)
        # Keras, which the authors used, starts word vectors this small. At PyTorch's size they barely learn.
        self.embedding.weight.data[UNKNOWN:].uniform_(-0.05, 0.05)

    def forward(self, posts: list[torch.Tensor]) -> torch.Tensor:
        """The log odds of a rumour. The state is taken where each post ends, so that its batch does not matter."""
        ids = nn.functional.pad(pad_sequence(posts, batch_first=True), (0, WIDTH + POOL))
        states, _ = self.lstm(self.features(self.embedding(ids).transpose(1, 2)).transpose(1, 2))
        ends = [max(len(post) - 1, 0) // POOL for post in posts]
        return self.output(states[torch.arange(len(posts)), ends])[:, 0]


@dataclass(frozen=True)
class PostModel:
    words: list[str]
    network: CnnLstm

    @classmethod
    def of(cls, words: list[str], weights: dict[str, np.ndarray]) -> "PostModel":
        network = CnnLstm(len(words))
        network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        return cls(words, network)

    @property
    def weights(self) -> dict[str, np.ndarray]:
        return {name: tensor.numpy() for name, tensor in self.network.state_dict().items()}

    def ids(self, posts: list[list[str]]) -> list[torch.Tensor]:
        numbers = {word: number for number, word in enumerate(self.words, UNKNOWN + 1)}
        return [torch.tensor([numbers.get(word, UNKNOWN) for word in post], dtype=torch.long) for post in posts]

    def probabilities(self, posts: list[list[str]]) -> np.ndarray:
        return _log_odds(self.network, self.ids(posts)).sigmoid().numpy()


def tokens(words: pl.Series) -> list[list[str]]:
    return [terms(text)[:LONGEST] for text in words]


def train(posts: list[list[str]], labels: np.ndarray, groups: np.ndarray) -> PostModel:
    """Each post has its story's label. Training stops when the loss on held-out stories first fails to fall."""
    fitted, held = next(GroupShuffleSplit(1, test_size=0.15, random_state=0).split(labels, groups=groups))
    counts = Counter(word for place in fitted for word in dict.fromkeys(posts[place]))
    words = [word for word, count in counts.most_common(VOCABULARY) if count > 1]
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = PostModel(words, CnnLstm(len(words)))
        _fit(model.network, model.ids(posts), torch.tensor(labels, dtype=torch.float), fitted, held)
    return model


def _fit(network: CnnLstm, ids: list[torch.Tensor], labels: torch.Tensor, fitted: np.ndarray, held: np.ndarray) -> None:
    optimizer, loss = torch.optim.Adam(network.parameters(), 3e-3), nn.BCEWithLogitsLoss()
    dice, lowest, best = np.random.default_rng(0), np.inf, network.state_dict()
    for _ in range(EPOCHS):
        network.train()
        # Posts of like length are batched together, a few batches at a time, so that little is padding.
        for part in np.array_split(dice.permutation(fitted), -(-len(fitted) // (4 * BATCH))):
            for batch in _by_length(ids, part):
                optimizer.zero_grad()
                loss(network([ids[place] for place in batch]), labels[batch]).backward()
                optimizer.step()
        held_loss = loss(_log_odds(network, [ids[place] for place in held]), labels[held]).item()
        if held_loss >= lowest:
            break
        lowest, best = held_loss, copy.deepcopy(network.state_dict())
    network.load_state_dict(best)


def _by_length(ids: list[torch.Tensor], places: np.ndarray) -> Iterator[list[int]]:
    ordered = sorted(places.tolist(), key=lambda place: len(ids[place]))
    return (ordered[start : start + BATCH] for start in range(0, len(ordered), BATCH))


@torch.no_grad()
def _log_odds(network: CnnLstm, ids: list[torch.Tensor]) -> torch.Tensor:
    network.eval()
    odds = torch.zeros(len(ids))
    for batch in _by_length(ids, np.arange(len(ids))):
        odds[batch] = network([ids[place] for place in batch])
    return odds
