# SPDX-License-Identifier: GPL-2.0-only
"""The schedlab command. main.py lists its subcommands."""
