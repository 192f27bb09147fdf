// SPDX-License-Identifier: GPL-2.0-only
/* The queue loops as C++, so that Boost is inlined into them as it is into any user. */
#include "../queue/intrusive.h"

extern "C" {
#include "timerqueue.c" // NOLINT(bugprone-suspicious-include)
}
