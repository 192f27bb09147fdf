// SPDX-License-Identifier: GPL-2.0-only
/*
 * Load a KUnit module, and print one suite's cases from the kernel's log as TAP. It fails unless
 * every planned case reports and the suite passes.
 */
#include <stdio.h>
#include <string.h>

#include "lib/modules.h"
#include "lib/support.h"

#define CASE_INDENT 4

static bool starts_with(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

static void skip_to_suite(const char *suite)
{
	const char *line;
	char name[128];

	while ((line = next_kernel_message())) {
		if (sscanf(line, " # Subtest: %127s", name) == 1 && !strcmp(name, suite))
			return;
	}
	fail("the suite %s did not run", suite);
}

int main(int argc, char **argv)
{
	int planned = 0, reported = 0;
	const char *line;

	if (argc != 3)
		usage("MODULE.ko SUITE");
	setlinebuf(stdout);
	module_load(argv[1], "");
	skip_to_suite(argv[2]);

	while ((line = next_kernel_message())) {
		size_t indent = strspn(line, " ");
		const char *text = line + indent;
		bool result = starts_with(text, "ok ") || starts_with(text, "not ok ");

		if (result && !indent)
			break;
		if (indent == CASE_INDENT && (result || sscanf(text, "1..%d", &planned) == 1)) {
			reported += result;
			puts(text);
		} else {
			printf("%s%s\n", *text == '#' ? "" : "# ", text);
		}
	}
	if (!line || !planned || reported != planned)
		fail("the suite did not finish: %d of %d cases reported", reported, planned);
	if (!starts_with(line, "ok "))
		fail("%s", line);
	return 0;
}
