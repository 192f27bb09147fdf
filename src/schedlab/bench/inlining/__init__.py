# SPDX-License-Identifier: GPL-2.0-only
"""`schedlab inlining`: what each compiler makes of the hot paths, with and without inlining."""
