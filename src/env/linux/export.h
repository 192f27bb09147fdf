/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_EXPORT_H
#define _ENV_LINUX_EXPORT_H

/* A userspace module exports its entry point and nothing else. */
#define EXPORT_SYMBOL(sym)
#define EXPORT_SYMBOL_GPL(sym)

#endif /* _ENV_LINUX_EXPORT_H */
