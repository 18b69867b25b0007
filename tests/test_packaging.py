"""pyproject.toml names what the package needs, and constraints.txt agrees with it."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))


def requirements(*extras):
    project = PYPROJECT["project"]
    optional = [line for extra in extras for line in project["optional-dependencies"][extra]]
    return [Requirement(line) for line in [*project["dependencies"], *optional]]


def imported_by(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module.partition(".")[0]


def test_every_package_that_is_imported_is_declared():
    extras = PYPROJECT["project"]["optional-dependencies"].keys() - {"dev"}
    declared = {canonicalize_name(requirement.name) for requirement in requirements(*extras)}
    providers = packages_distributions()
    imported = {name for file in (ROOT / "whyso").rglob("*.py") for name in imported_by(file)}
    undeclared = {
        name
        for name in imported - sys.stdlib_module_names - {"whyso"}
        if declared.isdisjoint(map(canonicalize_name, providers.get(name, [name])))
    }
    assert "torch" in imported and undeclared == set()


def test_all_that_make_installs_is_pinned_within_its_range():
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    pairs = (line.split("==") for line in lines if line and not line.startswith("#"))
    pins = {canonicalize_name(name): version for name, version in pairs}
    disagreeing = []
    for requirement in requirements("dev", "baselines", "plots", "ray"):
        # The pins were taken on Linux.
        applies = not requirement.marker or requirement.marker.evaluate({"sys_platform": "linux"})
        pin = pins.get(canonicalize_name(requirement.name))
        if applies and requirement.name != "whyso" and not (pin and pin in requirement.specifier):
            disagreeing.append((str(requirement), pin))
    assert disagreeing == []


def test_the_stores_sql_migrations_are_listed_for_the_wheel():
    folder = ROOT / "whyso" / "retrieval" / "store" / "migrations"
    patterns = PYPROJECT["tool"]["setuptools"]["package-data"]["*"]
    shipped = {file for pattern in patterns for file in folder.glob(pattern)}
    assert set() < set(folder.glob("*.sql")) <= shipped
