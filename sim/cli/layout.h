/* SPDX-License-Identifier: GPL-2.0-only */
/* Where the command's parts are. A build tree and an installed one have the same layout. */
#ifndef SCHEDLAB_LAYOUT_H
#define SCHEDLAB_LAYOUT_H

#define LAYOUT_LIBEXEC "libexec/schedlab"
#define LAYOUT_TRACES  "share/schedlab/traces"

/* The path of @part, which lies beside the executable's directory. The caller frees it. */
char *layout_path(const char *part);

#endif /* SCHEDLAB_LAYOUT_H */
