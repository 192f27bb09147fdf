# SPDX-License-Identifier: GPL-2.0-only
"""The Debian package. Its files come from the install rules, which the other tests cover."""

import re

from installing import BUILD, CPACK, ROOT, VERSION, PackageTest, needs, run


@needs("dpkg-deb", "dpkg-shlibdeps", "file")
class Deb(PackageTest):
    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        run(CPACK, "--config", BUILD / "CPackConfig.cmake", "-B", cls.tmp, umask=0o077)
        (cls.deb,) = cls.tmp.glob(f"schedlab_{VERSION}_*.deb")

    def field(self, name):
        text = run("dpkg-deb", "--field", self.deb, name).stdout
        return {entry.split()[0] for entry in text.split(",")}

    def test_dependencies(self):
        depends = self.field("Depends")
        for_check = re.search(r"^check_packages='(.*)'", (ROOT / "run").read_text(), re.MULTILINE)
        self.assertLessEqual({"gcc", "libc6", *for_check[1].split()}, depends)
        for library in "libbenchmark", "libhwloc", "libjson-c", "libtracecmd":
            self.assertRegex(" ".join(depends), rf"{library}\d")
        self.assertNotRegex(" ".join(depends), "gtest|cmake|qemu")
        self.assertIn("linux-source-6.12", self.field("Recommends"))
        self.assertIn("qemu-system-arm", self.field("Suggests"))

    def test_contents(self):
        contents = run("dpkg-deb", "--contents", self.deb).stdout
        for line in contents.splitlines():
            self.assertRegex(line, r"^([d-]rwxr-xr-x|-rw-r--r--|lrwxrwxrwx) root/root .* \./usr/")
        for name in (
            *("schedlabConfig.cmake", "schedlab.pc", "libschedlab.so", "schedlab/machine.h"),
            *("man1/schedlab.1", "completions/schedlab", "doc/schedlab/copyright", "patches/"),
        ):
            self.assertIn(name, contents)

    def test_the_stripped_command_runs(self):
        run("dpkg-deb", "--extract", self.deb, self.tmp / "root")
        schedlab = self.tmp / "root/usr/bin/schedlab"
        self.assertIn("device writes", run(schedlab, "sim", "--workload=timers", "--cpus=1").stdout)
        self.assertIn("handover", run(schedlab, "reproduce", "--list").stdout)
