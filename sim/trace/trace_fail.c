// SPDX-License-Identifier: GPL-2.0-only
#include "trace_fail.h"

#include <stdarg.h>
#include <stdio.h>

bool trace_fail(struct trace_error *error, uint64_t line, const char *hint, const char *format, ...)
{
	va_list args;

	if (trace_failed(error))
		return false;
	error->line = line;
	error->hint = hint;
	va_start(args, format);
	vsnprintf(error->cause, sizeof(error->cause), format, args);
	va_end(args);
	return false;
}
