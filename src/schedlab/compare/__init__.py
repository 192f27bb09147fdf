# SPDX-License-Identifier: GPL-2.0-only
"""`schedlab compare`. A new kind of result is a `reports.Kind`, listed in results.py."""
