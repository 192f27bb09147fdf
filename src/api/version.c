// SPDX-License-Identifier: GPL-2.0-only
#include <schedlab/version.h>

const char *schedlab_version(void)
{
	return SCHEDLAB_VERSION;
}
