# SPDX-License-Identifier: GPL-2.0-only
"""The commands that build and run the checker."""
