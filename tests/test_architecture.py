import ast
from pathlib import Path

import rumorscope

PACKAGE = Path(rumorscope.__file__).parent
FLOORS = [
    "schema text errors excerpts files progress cores extras",
    "sources",
    "models",
    "retrieval cluster",
    "matching debunking authorities articles warning training evaluation",
    "analysis",
    "workspace report",
    "app",
    "api",
    "__init__ cli",
    "__main__",
]
FLOOR = {name: number for number, names in enumerate(FLOORS) for name in names.split()}


def test_a_module_imports_only_from_the_floors_below():
    imports = {
        (path.relative_to(PACKAGE).with_suffix("").parts[0], node.module.split(".")[1])
        for path in PACKAGE.rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("rumorscope.")
    }
    assert len(imports) > 30
    assert not {(user, used) for user, used in imports if user != used and FLOOR[used] >= max(FLOOR[user], 1)}
