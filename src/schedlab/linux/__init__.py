# SPDX-License-Identifier: GPL-2.0-only
"""A Linux tree to compile files from: choosing it, fetching it, and Kbuild's headers and flags."""
