// SPDX-License-Identifier: GPL-2.0-only
#include "harness.h"

extern const struct bench_module *const __start_bench_modules[], *const __stop_bench_modules[];

unsigned long bench_calls;

int main(int argc, char **argv)
{
	static const struct modules modules = { __start_bench_modules, __stop_bench_modules,
						&bench_calls };

	return bench_main(argc, argv, &modules);
}
