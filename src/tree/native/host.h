/* SPDX-License-Identifier: GPL-2.0-only */
/* What a tree's code gets from the process that it runs in. No kernel types here. */
#ifndef _TREE_NATIVE_HOST_H
#define _TREE_NATIVE_HOST_H

/* Begin a machine's life. Returns zeroed memory that lasts until its end, or NULL. */
void *host_boot(unsigned long bytes);

/* Free that, and give all variables of the module their first values again. */
void host_shutdown(void);

/* For the calling thread. */
void host_set_gs(unsigned long base);

/* For loops that need no machine. */
void *host_calloc(unsigned long count, unsigned long size);
void host_free(void *memory);

#endif /* _TREE_NATIVE_HOST_H */
