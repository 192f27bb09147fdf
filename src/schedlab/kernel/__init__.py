# SPDX-License-Identifier: GPL-2.0-only
"""Patch, build, boot and test Linux with schedlab's series."""
