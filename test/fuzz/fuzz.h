/* SPDX-License-Identifier: GPL-2.0-only */
/* A target reports a finding by aborting, under libFuzzer and under corpus_main.c alike. */
#ifndef TEST_FUZZ_H
#define TEST_FUZZ_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C"
#endif
	int
	LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline __attribute__((noreturn)) void fuzz_fail(const char *rule, const char *detail)
{
	fprintf(stderr, "FAILED %s: %s\n", rule, detail);
	abort();
}

#define fuzz_require(cond) ((cond) ? (void)0 : fuzz_fail(__func__, #cond))

#endif /* TEST_FUZZ_H */
