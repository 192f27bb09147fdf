/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_CONTAINER_OF_H
#define _ENV_LINUX_CONTAINER_OF_H

#include <stddef.h>

#define container_of(ptr, type, member) ((type *)(void *)((char *)(ptr)-offsetof(type, member)))

#endif /* _ENV_LINUX_CONTAINER_OF_H */
