/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The simulator counts atomics, barriers, locks and cache-line transfers only
 * while MM CID code runs. The environment brackets each call into that code.
 */
#ifndef _ENV_ACCOUNT_H
#define _ENV_ACCOUNT_H

#include <linux/compiler.h>

#include <events.h>

#define __charge(account, call)                                    \
	do {                                                       \
		enum env_account __outer = layer_account(account); \
		call;                                              \
		layer_account(__outer);                            \
	} while (0)

#define charge_cid_switch(call) __charge(ACCOUNT_CID_SWITCH, call)
#define charge_cid_upkeep(call) __charge(ACCOUNT_CID_UPKEEP, call)

#endif /* _ENV_ACCOUNT_H */
