/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _ENV_TLB_EVENTS_H
#define _ENV_TLB_EVENTS_H

#define TLB_EVENTS(X)

#define TLB_FEATURES(X)

#endif /* _ENV_TLB_EVENTS_H */
