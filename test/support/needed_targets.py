# SPDX-License-Identifier: GPL-2.0-only
"""Usage: needed_targets.py BUILD PATTERN. Prints the targets that the matching tests need."""

import re
import subprocess
import sys
from pathlib import Path

DECLARED = re.compile(r"^(?:TYPED_)?TEST(?:_[FP])?\(\s*(\w+),\s*(\w+)", re.MULTILINE)


def needed(build, pattern):
    listing = ["ctest", "--test-dir", build, "-N", "-R", pattern]
    listed = subprocess.run(listing, capture_output=True, text=True, check=False).stdout
    names = re.findall(r"Test +#\d+: (\S+)", listed)
    needs = {}
    for line in Path(build, "test-needs.txt").read_text().splitlines():
        name, targets, *sources = line.split("\t")
        needs[name] = targets.split()
        # CTest learns the names of a GoogleTest program's tests only once it is built.
        declared = (
            each for source in sources for each in DECLARED.findall(Path(source).read_text())
        )
        if any(re.search(pattern, ".".join((name, *each))) for each in declared):
            names.append(name)

    targets = set()
    for name in names:
        program = name.partition(".")[0].removesuffix("_NOT_BUILT")
        targets.update(needs.get(name, needs.get(program, ["all"])))
    # A pattern may also match a parameter's name, which no source spells out.
    return sorted(targets) if names else ["all"]


if __name__ == "__main__":
    try:
        print(*needed(*sys.argv[1:]))
    except re.error as error:
        sys.exit(f"run: '{sys.argv[2]}' is not a regular expression: {error}")
