/* SPDX-License-Identifier: GPL-2.0-only */
/* The machine's settings, and a thread's place on it. CPUs are numbered without gaps. */
#ifndef GUEST_CONTROLS_H
#define GUEST_CONTROLS_H

#include <stdbool.h>
#include <stdint.h>

int cpu_count(void);
/* On all CPUs since the boot. */
long long context_switches(void);

/* Move the calling thread. Only try_pin() allows for the CPU being offline. */
bool try_pin(int cpu);
void pin(int cpu);

void set_cpu_online(int cpu, bool online);
/*
 * All but CPU 0. Multi-threaded emulation of x86 can crash when one CPU patches code that another
 * is running, so static keys are flipped while the others are offline.
 */
void set_other_cpus_online(bool online);

bool sched_feature(const char *name);
/* Both HRTICK and HRTICK_DL. */
void set_hrtick(bool on);

#define CLOCKSOURCE_NAME_SIZE 32
struct clocksources {
	int count;
	char name[8][CLOCKSOURCE_NAME_SIZE];
};

void available_clocksources(struct clocksources *sources);
void current_clocksource(char name[CLOCKSOURCE_NAME_SIZE]);
void set_clocksource(const char *name);

void step_realtime(int64_t ns);
/* Make the clocks run fast or slow, by at most 10%. */
void steer_clock(long ppm);

/* The calling thread's policy. */
void set_fair_slice(int64_t slice);
/* 0 before Linux 6.12, which ignores the above. */
int64_t fair_slice(void);
void set_fifo(void);
void set_deadline(int64_t runtime, int64_t period);

#endif
