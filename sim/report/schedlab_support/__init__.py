# SPDX-License-Identifier: GPL-2.0-only
"""What the commands written in Python share: messages, errors, programs and files."""
