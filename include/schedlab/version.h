/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef SCHEDLAB_VERSION_H
#define SCHEDLAB_VERSION_H

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/**
 * schedlab_version() - the version of the library that is loaded
 *
 * Return: "MAJOR.MINOR.PATCH", in static memory.
 */
const char *schedlab_version(void);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif /* SCHEDLAB_VERSION_H */
