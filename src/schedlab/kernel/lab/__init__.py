# SPDX-License-Identifier: GPL-2.0-only
"""`kernel measure --host`: measuring two kernels on machines that ssh reaches."""
