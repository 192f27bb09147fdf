# SPDX-License-Identifier: GPL-2.0-only
"""What the commands written in Python share: messages, files, building and statistics."""
