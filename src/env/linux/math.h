/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_LINUX_MATH_H
#define _ENV_LINUX_MATH_H

#define DIV_ROUND_UP(n, d) (((n) + (d)-1) / (d))

/* @step is a power of two. */
#define round_down(x, step) ((x) & -(typeof(x))(step))
#define round_up(x, step)   round_down((x) + (step)-1, step)

#endif /* _ENV_LINUX_MATH_H */
