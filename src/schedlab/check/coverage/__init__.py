# SPDX-License-Identifier: GPL-2.0-only
"""Whether a change to C code was compiled and ran. Nothing here knows which tree it is in."""
