"""Invented threads: rumours whose replies doubt them, and news whose replies do not."""

from datetime import UTC, datetime, timedelta

import polars as pl
import pytest

START = datetime(2031, 5, 1, tzinfo=UTC)
DEEDS = [
    *("hid gold under a lighthouse", "banned umbrellas", "cloned a parrot", "opened a chess academy"),
    *("painted the airport purple", "won a rowing regatta", "sold moon dust", "planted oak forests"),
    *("bought a submarine", "cured hiccups with vinegar", "translated Homer", "flooded a casino"),
    *("invented square eggs", "adopted forty donkeys", "climbed a volcano barefoot", "closed every library"),
    *("trained spy pigeons", "knitted a giant scarf", "found dinosaur bones", "taxed birthdays"),
    *("recorded a jazz album", "melted the glacier", "built a windmill", "outlawed whistling"),
]
REPLIES = {
    True: ["This is fake, a hoax.", "Is this true? Source?"],
    False: ["Lovely news, well done.", "See you there."],
}


@pytest.fixture(scope="session")
def labelled():
    """Posts and their events."""
    rows = []
    for number, deed in enumerate(DEEDS):
        began = START + timedelta(days=number)
        rows.append((f"s{number}", None, f"They {deed}.", began))
        rows += [
            (f"s{number}-{place}", f"s{number}", text, began + timedelta(minutes=10 + 20 * place))
            for place, text in enumerate(REPLIES[number % 2 == 0])
        ]
    events = pl.DataFrame({"post_id": [f"s{n}" for n in range(len(DEEDS))], "rumor": [1, 0] * (len(DEEDS) // 2)})
    return pl.DataFrame(rows, ["id", "parent_id", "text", "time"], orient="row"), events


@pytest.fixture(scope="session")
def fresh():
    """Two later threads, alike but for their replies."""
    rows = [(name, None, "The mayor of Velden has sold the town hall.", START) for name in ("doubted", "welcomed")]
    rows += [
        (f"{name}-{place}", name, text, START + timedelta(minutes=15 * (place + 1)))
        for name in ("doubted", "welcomed")
        for place, text in enumerate(REPLIES[name == "doubted"])
    ]
    return pl.DataFrame(rows, ["id", "parent_id", "text", "time"], orient="row")
