/* SPDX-License-Identifier: GPL-2.0-only */
#include <absent/timer_fields.h>
