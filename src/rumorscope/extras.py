"""The libraries that only an extra installs."""

from importlib.util import find_spec

from rumorscope.errors import RumorscopeError

EXTRAS = {"train": ("PyTorch", "torch", "transformers"), "ray": ("Ray Data", "ray", "pyarrow", "pandas")}


def require(extra: str, purpose: str) -> None:
    name, *modules = EXTRAS[extra]
    if not all(map(find_spec, modules)):
        raise RumorscopeError(f'{purpose} needs {name}. In the project\'s folder, run: pip install ".[{extra}]"')
