/* SPDX-License-Identifier: GPL-2.0-only */
/* Every build of kernel code reads this first, through -include, as in Linux. */
#ifndef _ENV_LINUX_KCONFIG_H
#define _ENV_LINUX_KCONFIG_H

#define __KERNEL__ 1

#include "autoconf.h"

/* 1 or 0, also in an #if. Only a value of 1 adds the comma that moves the 1 into second place. */
#define __config_comma_1		    ~,
#define __config_second(first, second, ...) second
#define __config_choose(comma_or_word)	    __config_second(comma_or_word 1, 0, ~)
#define __config_paste(value)		    __config_choose(__config_comma_##value)
#define __config_is_1(option)		    __config_paste(option)

#define IS_BUILTIN(option) __config_is_1(option)
#define IS_MODULE(option)  __config_is_1(option##_MODULE)
#define IS_ENABLED(option) (__config_is_1(option) || __config_is_1(option##_MODULE))
/* The algorithms are built in, so they reach no module. */
#define IS_REACHABLE(option) __config_is_1(option)

#endif /* _ENV_LINUX_KCONFIG_H */
