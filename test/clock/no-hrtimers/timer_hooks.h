/* SPDX-License-Identifier: GPL-2.0-only */
#include <absent/timer_hooks.h>
