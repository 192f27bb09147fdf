// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <report.h>

#include "host.h"

bool host_pin(const struct host *host, pthread_t thread, unsigned int cpu)
{
	hwloc_obj_t pu = hwloc_get_pu_obj_by_os_index(host->topology, cpu);

	if (hwloc_set_thread_cpubind(host->topology, thread, pu->cpuset, 0) == 0)
		return true;
	report_error(NULL, "cannot pin a thread to CPU %u: %s", cpu, strerror(errno));
	return false;
}

static bool add_pin(struct host *host, hwloc_const_cpuset_t usable, const char *text)
{
	char list[256], *hint;
	uint64_t cpu;

	if (!report_parse_number("--pin", text, 0, INT_MAX, &cpu))
		return false;
	if (host->nr_pins == MAX_PINS || (host->nr_pins && host->pins[0] == cpu)) {
		report_error("For example: --pin 0,1",
			     "--pin takes one CPU, or two different ones");
		return false;
	}
	if (hwloc_bitmap_isset(usable, cpu)) {
		host->pins[host->nr_pins++] = cpu;
		return true;
	}

	hwloc_bitmap_list_snprintf(list, sizeof(list), usable);
	hint = report_format("It may use: %s", list);
	report_error(hint, "--pin: this process cannot run on CPU %s", text);
	free(hint);
	return false;
}

static bool parse_pins(struct host *host, hwloc_const_cpuset_t usable, const char *pin)
{
	char *copy = report_need(strdup(pin)), *rest = copy;
	bool ok = true;

	while (ok && rest)
		ok = add_pin(host, usable, strsep(&rest, ","));
	free(copy);
	return ok;
}

/* The last CPU, since interrupts favour the first, and the nearest one on another core. */
static void choose_pins(struct host *host, hwloc_cpuset_t usable)
{
	unsigned int cpu = hwloc_bitmap_last(usable);
	hwloc_obj_t around = hwloc_get_pu_obj_by_os_index(host->topology, cpu);
	hwloc_cpuset_t others = report_need(hwloc_bitmap_alloc());

	host->pins[host->nr_pins++] = cpu;
	hwloc_bitmap_clr(usable, cpu);
	for (; around; around = around->parent) {
		hwloc_bitmap_and(others, usable, around->cpuset);
		if (hwloc_bitmap_iszero(others))
			continue;

		host->pins[1] = hwloc_bitmap_last(others);
		host->nr_pins = 2;
		/* A sibling thread will do only if there is nothing else. */
		if (around->type != HWLOC_OBJ_CORE)
			break;
		hwloc_bitmap_andnot(usable, usable, others);
	}
	hwloc_bitmap_free(others);
}

static bool find_pins(struct host *host, const char *pin)
{
	hwloc_cpuset_t usable = report_need(hwloc_bitmap_alloc());
	bool ok = hwloc_get_cpubind(host->topology, usable, HWLOC_CPUBIND_THREAD) == 0;

	hwloc_bitmap_and(usable, usable, hwloc_topology_get_topology_cpuset(host->topology));
	if (!ok || hwloc_bitmap_iszero(usable)) {
		report_error(NULL, "cannot tell which CPUs this process may use");
		ok = false;
	} else if (pin) {
		ok = parse_pins(host, usable, pin);
	} else {
		choose_pins(host, usable);
	}
	hwloc_bitmap_free(usable);
	return ok;
}

static const char *cpu_model(const struct host *host)
{
	hwloc_obj_t obj = hwloc_get_pu_obj_by_os_index(host->topology, host->pins[0]);

	for (; obj; obj = obj->parent) {
		const char *model = hwloc_obj_get_info_by_name(obj, "CPUModel");

		if (model)
			return model;
	}
	return "unknown CPU";
}

bool host_open(struct host *host, const char *pin)
{
	*host = (struct host){};
	if (hwloc_topology_init(&host->topology) || hwloc_topology_load(host->topology)) {
		report_error(NULL, "cannot read the CPU topology: %s", strerror(errno));
		return false;
	}
	if (!find_pins(host, pin))
		return false;

	host->cpu_model = cpu_model(host);
	host->nr_cpus = hwloc_get_nbobjs_by_type(host->topology, HWLOC_OBJ_PU);
	if (getloadavg(&host->load, 1) != 1)
		host->load = -1;
	return host_pin(host, pthread_self(), host->pins[0]);
}

void host_close(struct host *host)
{
	if (host->topology)
		hwloc_topology_destroy(host->topology);
}
