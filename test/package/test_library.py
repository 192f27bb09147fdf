# SPDX-License-Identifier: GPL-2.0-only
"""An outside project builds the example of docs/library.md, in each way that it shows."""

import re
import shutil

from installing import CMAKE, ROOT, VERSION, PackageTest, needs, run

HEAD = """\
cmake_minimum_required(VERSION 3.25)
project(outside C)
add_executable(example example.c)
"""
NOTHING_BUT_C = [
    "-DCMAKE_CXX_COMPILER=/nonexistent",
    *(f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("GTest", "benchmark", "PkgConfig")),
    "-DCMAKE_DISABLE_FIND_PACKAGE_Python3=ON",
]


def block(page, language, holding=""):
    blocks = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    return next(each for each in blocks if holding in each)


class Outside(PackageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.prefix = cls.install("library", ".local")

    def setUp(self):
        self.project = self.tmp / self.id()
        self.project.mkdir()
        (self.project / "example.c").write_text(block("library.md", "c"))

    def assert_works(self, program, **options):
        self.assertEqual(run(program, **options).stdout, block("library.md", "text"))

    def build_with_cmake(self, lines, *options):
        (self.project / "CMakeLists.txt").write_text(HEAD + lines)
        run(CMAKE, "-B", "build", "-G", "Ninja", *NOTHING_BUT_C, *options, cwd=self.project)
        run(CMAKE, "--build", "build", cwd=self.project)
        self.assert_works(self.project / "build/example")

    def test_find_package(self):
        lines = block("library.md", "cmake", "find_package")
        self.build_with_cmake(lines, f"-DCMAKE_PREFIX_PATH={self.prefix}")

    @needs("git")
    def test_fetch_content(self):
        # Of the working files, which may be newer than the last commit, or in no repository.
        repository = self.tmp / "schedlab"
        shutil.copytree(
            ROOT, repository, symlinks=True, ignore=shutil.ignore_patterns("build*", ".*", "corpus")
        )
        git = ("git", "-C", repository, "-c", "user.name=Test", "-c", "user.email=test@example.org")
        run(*git, "init", "--initial-branch=main")
        run(*git, "add", ".")
        run(*git, "commit", "--no-gpg-sign", "--message=all")

        lines = block("library.md", "cmake", "FetchContent")
        self.build_with_cmake(lines.replace("/path/to/schedlab", str(repository)))
        cache = (self.project / "build/CMakeCache.txt").read_text()
        self.assertIn("CMAKE_BUILD_TYPE:STRING=\n", cache, "the embedder's choice was changed")

    @needs("pkg-config")
    def test_pkg_config(self):
        script = block("library.md", "sh", "pkg-config") + "pkg-config --modversion schedlab"
        built = run("sh", "-ec", script, cwd=self.project, env={"HOME": self.tmp})
        self.assertEqual(built.stdout.strip(), VERSION)
        self.assert_works(self.project / "example")
