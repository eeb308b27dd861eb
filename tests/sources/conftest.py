"""Every post, claim and account in these tests is invented. Only the shapes follow the real formats."""

import json
from pathlib import Path

import pytest


@pytest.fixture
def save(tmp_path):
    """Write text, bytes or JSON to a file. A list saved as .jsonl gets a line for each item."""

    def save(content, name="posts.csv", encoding="utf-8") -> Path:
        if not isinstance(content, str | bytes):
            documents = content if name.endswith(".jsonl") else [content]
            content = "".join(json.dumps(document) + "\n" for document in documents)
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return save
