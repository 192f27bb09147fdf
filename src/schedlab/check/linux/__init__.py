# SPDX-License-Identifier: GPL-2.0-only
"""Checking a Linux tree's own files, through the overlay and adapters of src/tree."""
