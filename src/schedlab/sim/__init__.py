# SPDX-License-Identifier: GPL-2.0-only
"""The commands sim, record and tour, over the engines in sim/engine."""
