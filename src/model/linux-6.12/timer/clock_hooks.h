/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Linux 6.12 reads every clock source through its function pointer and gives
 * every device a relative delay. That is the common code with nothing added.
 */
#ifndef _BASELINE_CLOCK_CLOCK_HOOKS_H
#define _BASELINE_CLOCK_CLOCK_HOOKS_H

#include <clock_internal.h>

#define tk_clock_read(tk)			  tk_clock_read_indirect(tk)
#define clockevents_program_coupled(dev, expires) false

#define clock_hook_boot()	     ((void)0)
#define clock_hook_register(cs)	     ((void)0)
#define clock_hook_before_change(tk) ((void)0)
#define clock_hook_install(tk)	     ((void)0)
#define clock_hook_after_change(tk)  ((void)0)
#define clock_hook_steer(tk)	     ((void)0)

#endif /* _BASELINE_CLOCK_CLOCK_HOOKS_H */
