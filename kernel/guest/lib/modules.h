/* SPDX-License-Identifier: GPL-2.0-only */
/* Test modules, which give their verdicts in the kernel's log. */
#ifndef GUEST_MODULES_H
#define GUEST_MODULES_H

void module_load(const char *path, const char *parameters);
void module_unload(const char *name);

/* The next message logged since the first load, or NULL if there is none yet. */
const char *next_kernel_message(void);

#endif
