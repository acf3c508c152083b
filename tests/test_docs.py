"""Every example in the docs runs, and what is generated is up to date."""

import json
import re
import runpy
import shlex
from pathlib import Path

import jsonschema
import pytest
import yaml

from habitus.cli import app
from habitus.scenario.bundled import bundled

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
WITH_EXAMPLES = [page for page in PAGES[1:] if BLOCK.search(page.read_text())]


def habitus_command(*words):
    assert not app([*map(str, words)], standalone_mode=False)


@pytest.mark.parametrize("page", WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    """A block that starts with `# file:` is saved. Python and `habitus` commands are run."""
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, text in BLOCK.findall(page.read_text()):
        if found := re.match(r"# file: (.*)\n", text):
            Path(found[1]).write_text(text[found.end() :])
            if language == "yaml":
                habitus_command("check", found[1])
        elif language == "python":
            exec(compile(text, str(page), "exec"), names)
        elif language == "sh":
            for line in text.replace("\\\n", "").splitlines():
                program, *words = shlex.split(line, comments=True)
                assert program == "habitus"
                habitus_command(*words)
        else:
            assert language == "text", "an example must be one that can be run"


def test_generated_files_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs" / "generate.py"))["files"]().items():
        assert path.read_text() == text, "run python docs/generate.py"


def test_links_lead_somewhere():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_schema_takes_the_bundled_scenarios_and_refuses_a_slip():
    schema = json.loads((ROOT / "framework" / "habitus" / "scenario.schema.json").read_text())
    validator = jsonschema.validators.validator_for(schema)(schema)
    for path in bundled().values():
        validator.validate(yaml.safe_load(path.read_text()))
    slip = yaml.safe_load(bundled()["devaluation"].read_text().replace("steps: 3000", "stpes: 3"))
    with pytest.raises(jsonschema.ValidationError, match="stpes"):
        jsonschema.validate(slip, schema)
