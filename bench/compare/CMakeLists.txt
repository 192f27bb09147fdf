# SPDX-License-Identifier: GPL-2.0-only
schedlab_add_script(schedlab-compare schedlab-compare)
