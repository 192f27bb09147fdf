# SPDX-License-Identifier: GPL-2.0-only
"""The build that CTest names in the environment, and running the tools that package it."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from schedlab import layout

ROOT, BUILD = layout.PROJECT, layout.PREFIX
VERSION = os.environ["VERSION"]
CMAKE, CPACK, CTEST = (Path(os.environ["CMAKE_DIR"], name) for name in ("cmake", "cpack", "ctest"))


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    return unittest.skipIf(missing, f"not installed: {', '.join(missing)}")


def run(*command, status=0, env=None, **options):
    env = os.environ | {name: str(value) for name, value in (env or {}).items()}
    done = subprocess.run(command, env=env, capture_output=True, text=True, check=False, **options)
    if done.returncode != status:
        raise AssertionError(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return done


class PackageTest(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.tmp = Path(cls.enterClassContext(tempfile.TemporaryDirectory())).resolve()

    @classmethod
    def install(cls, component, prefix):
        """Staged for one prefix, and then moved to another."""
        command = [CMAKE, "--install", BUILD, "--component", component, "--prefix", "/opt/first"]
        run(*command, env={"DESTDIR": cls.tmp / "stage"}, umask=0o022)
        return (cls.tmp / "stage/opt/first").rename(cls.tmp / prefix)
