/* SPDX-License-Identifier: GPL-2.0-only */
/* Timers that check themselves, and the loads made of them. Times are CLOCK_MONOTONIC's. */
#ifndef GUEST_TIMERS_H
#define GUEST_TIMERS_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

#include "workers.h"

/* Fail if woken early. Returns how late the wakeup was. */
int64_t sleep_until(int64_t expiry);
/* In user mode, also where reading the clock takes a system call. */
void spin_until(int64_t end);

/* A timerfd. It is queued on the caller's CPU, and wakes nobody unless it is waited for. */
int timer_open(clockid_t clock);
/* @expiry is on the timer's own clock, and 0 cancels. */
void timer_arm(int timer, int64_t expiry);
bool timer_has_fired(int timer);
/* Fail unless it fires once, and not before @expiry. */
void timer_wait(int timer, int64_t expiry);

/* Thousands of timers, @spacing apart. Returns when all have fired. */
void timer_storm(int64_t spacing, bool busy);

/* Short sleeps. With ANY_CPU, it wanders. */
extern const struct load sleeper_load;
/* Timers that are set again and again, and one that is cancelled before it fires. */
extern const struct load restarter_load;
/* Takes a CPU offline while timers are queued on it, and brings it back. One at a time. */
extern const struct load hotplug_load;
/* Steps CLOCK_REALTIME to and fro, and steers all clocks. */
extern const struct load clock_setter_load;
/* A deadline task that overruns its budget. A step is one replenishment. */
extern const struct load deadline_hog_load;

#endif
