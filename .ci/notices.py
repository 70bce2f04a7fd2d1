#!/usr/bin/env python3
"""Writes the licence notices of all that is compiled into one build of Shapewright.

Usage: .ci/notices.py OUTPUT FEATURES TARGET [FILE...]

Each FILE is one more notice, for code that cargo does not know of.
"""

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

NOTICE = re.compile(r"(licen[cs]e|copying|copyright|notice)([-_.].*)?", re.IGNORECASE)
# Some C libraries have their notice only in a header.
IN_HEADER = re.compile(r"/\*(?:(?!\*/).)*Permission is hereby granted.*?\*/", re.DOTALL)
NOT_SHIPPED = {"tests", "test", "examples", "benches", "fuzz"}
RULE = "=" * 80
INTRODUCTION = """Shapewright is built with Rust's standard library, which is under the MIT or Apache-2.0 licence,
and with the software below. Each notice follows the names of the packages that carry it.
"""


def cargo(*words: str) -> str:
    return subprocess.run(["cargo", *words, "--locked"], check=True, stdout=subprocess.PIPE, encoding="utf-8").stdout


def packages(features: str, target: str) -> list[dict[str, Any]]:
    """The packages that are linked in. Macros and build scripts leave none of their own code."""
    flags = ["--no-default-features", "--features", features]
    tree = cargo("tree", *flags, "--target", target, "--edges", "normal,no-proc-macro", "--prefix", "none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    known = json.loads(cargo("metadata", *flags, "--filter-platform", target, "--format-version", "1"))["packages"]
    return [one for one in known if one["source"] and (one["name"], f"v{one['version']}") in linked]


def notices_of(package: dict[str, Any]) -> list[str]:
    """Its notices, with those of any C code or fonts that it carries."""
    folder = Path(package["manifest_path"]).parent
    texts: list[str] = []
    for path in sorted(folder.rglob("*")):
        if not path.is_file() or path.suffix == ".rs" or not NOT_SHIPPED.isdisjoint(path.relative_to(folder).parts):
            continue
        if NOTICE.fullmatch(path.name) or path.match("fonts/*.txt"):
            texts.append(path.read_text(encoding="utf-8", errors="replace").strip())
        elif path.suffix == ".h":
            texts += IN_HEADER.findall(path.read_text(encoding="utf-8", errors="replace"))
    owners = ", ".join(package["authors"]) or f"the authors of {package['repository']}"
    return texts or [f"By {owners}. It comes with no licence file, and is under the licence that is named above."]


def main(output: str, features: str, target: str, *more: str) -> None:
    carriers: dict[str, list[str]] = {}
    for package in packages(features, target):
        for text in notices_of(package):
            carriers.setdefault(text, []).append(f"{package['name']} {package['version']} ({package['license']})")
    for file in map(Path, more):
        carriers.setdefault(file.read_text(encoding="utf-8").strip(), []).append(file.parent.name)
    sections = ["\n".join([RULE, *dict.fromkeys(names), RULE, "", text, ""]) for text, names in carriers.items()]
    Path(output).write_text("\n".join([INTRODUCTION, *sections]), encoding="utf-8")


if __name__ == "__main__":
    if len(sys.argv) < 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
