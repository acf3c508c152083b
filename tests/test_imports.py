"""The bundled plugins need nothing that an outside author lacks."""

import ast
from pathlib import Path

import habitus
import habitus_plugins


def test_bundled_plugins_import_only_public_names():
    used = set()
    for file in Path(habitus_plugins.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "habitus":
                assert node.module == "habitus", file
                used |= {name.name for name in node.names}
    assert "Controller" in used
    assert used <= set(habitus.__all__)
