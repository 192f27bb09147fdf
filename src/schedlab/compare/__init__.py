# SPDX-License-Identifier: GPL-2.0-only
"""`schedlab compare`. For a new kind of result, write a `model.Kind` and list it in results.py."""
