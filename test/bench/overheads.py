# SPDX-License-Identifier: GPL-2.0-only
"""What an arm's timed loops pay for, and a kernel would not, from its module's disassembly."""

import re
import subprocess

from schedlab.bench.inlining import disassembly

LOOP = re.compile(r"(_ZL\d+)?run_")
SECOND_THREAD = re.compile("serve_second_cpu|take_ipis")
# A warning, a failure, a wait that has already been long, and a CPU's first cross-CPU call.
RARE = {"env_violation", "env_fatal", "layer_relax", "layer_alloc_percpu"}
IN_A_KERNEL_TOO = {disassembly.INDIRECT, "memcpy", "memset"}
# Any model but local-exec, whose offset is a constant, as that of a per-CPU variable is.
TLS_LOOK_UP = re.compile(r"R_X86_64_(TLS[GL]D|GOTTPOFF|\w*TLSDESC)|R_AARCH64_TLS(GD|LD|IE|DESC)")


def callees(compiler, module):
    code = disassembly.Code.read(compiler, module)

    def from_those(pattern, but):
        starts = [f.start for f in code.functions.values() if pattern.match(f.name)]
        return set(code.calls(starts, lambda name: name not in but))

    assert any(LOOP.match(name) for name in code.functions)
    # A second thread enters its CPU once, before it is timed, and is never preempted.
    return from_those(LOOP, RARE) | from_those(SECOND_THREAD, RARE | {"host_set_gs", "schedule"})


def overheads(compiler, module):
    """A function that the module lacks can only be the C library's, behind the PLT."""

    def output(*command):
        return subprocess.check_output([*command, module], text=True)

    lacking = set(output("nm", "--undefined-only", "--format=just-symbols").split())
    found = callees(compiler, module) & lacking - IN_A_KERNEL_TOO
    return found | ({"TLS look-up"} if TLS_LOOK_UP.search(output("objdump", "-dr")) else set())
