// SPDX-License-Identifier: GPL-2.0-only
/* The one file of a tree's arm that sees the C library. */
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <asm/prctl.h>

#include "host.h"

/* The kernel's code keeps its stack aligned to 8 bytes only. */
#define FROM_KERNEL __attribute__((force_align_arg_pointer))

#define HUGE_PAGE (2UL << 20)

/*
 * What nothing defines has an address in the last 2 GB, which the build passes as
 * UNMODELLED_START. Through %gs, that is just below the machine's memory.
 */
#define GUARD (2UL << 30)

/* From the build: in the order of their addresses, up to an empty one. */
extern const char unmodelled_names[];

/* From bench/harness/module.ld. */
extern char module_data_start[], module_data_end[], module_bss_start[], module_bss_end[];

static char *mapping, *first_data;
static size_t mapped_bytes;

/* As x86 has them. The C library's would be calls through the PLT. */
void *memcpy(void *to, const void *from, size_t size)
{
	void *at = to;

	__asm__ volatile("rep movsb" : "+D"(at), "+S"(from), "+c"(size) : : "memory");
	return to;
}

void *memset(void *to, int byte, size_t size)
{
	void *at = to;

	__asm__ volatile("rep stosb" : "+D"(at), "+c"(size) : "a"(byte) : "memory");
	return to;
}

static const char *unmodelled_at(uintptr_t address)
{
	uintptr_t index = (address - UNMODELLED_START) / UNMODELLED_BYTES;
	const char *name = unmodelled_names;

	for (; *name && index; index--)
		name += strlen(name) + 1;
	return *name ? name : NULL;
}

/* The fault comes again when this returns, and then ends the process. */
static void explain_fault(int number, siginfo_t *info, void *context)
{
	uintptr_t address = (uintptr_t)info->si_addr, gs;
	const char *name;

	syscall(SYS_arch_prctl, ARCH_GET_GS, &gs);
	name = unmodelled_at(address) ?: unmodelled_at(address - gs);
	if (number == SIGILL)
		dprintf(STDERR_FILENO, "Linux's code got to a WARN() or a BUG().\n");
	else if (name)
		dprintf(STDERR_FILENO, "Linux's code uses %s, which is not modelled.\n", name);
	else if (info->si_code == SI_KERNEL)
		dprintf(STDERR_FILENO, "That is a wild pointer, or a privileged instruction.\n");
}

static void explain_faults(void)
{
	struct sigaction action = { .sa_sigaction = explain_fault,
				    .sa_flags = SA_SIGINFO | SA_RESETHAND };

	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGILL, &action, NULL);
}

FROM_KERNEL void *host_boot(unsigned long bytes)
{
	size_t data_bytes = module_data_end - module_data_start;
	char *memory;

	explain_faults();
	mapped_bytes = GUARD + HUGE_PAGE + bytes + data_bytes;
	memory = mmap(NULL, mapped_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
		      -1, 0);
	if (memory == MAP_FAILED)
		return NULL;
	mapping = memory;
	memory += GUARD + -(uintptr_t)memory % HUGE_PAGE;
	if (mprotect(memory, bytes + data_bytes, PROT_READ | PROT_WRITE))
		return NULL;
	/* A kernel's memory is in huge pages. */
	madvise(memory, bytes, MADV_HUGEPAGE);
	first_data = memcpy(memory + bytes, module_data_start, data_bytes);
	return memory;
}

FROM_KERNEL void host_shutdown(void)
{
	if (first_data)
		memcpy(module_data_start, first_data, module_data_end - module_data_start);
	if (mapping)
		munmap(mapping, mapped_bytes);
	memset(module_bss_start, 0, module_bss_end - module_bss_start);
}

FROM_KERNEL void host_set_gs(unsigned long base)
{
	syscall(SYS_arch_prctl, ARCH_SET_GS, base);
}

FROM_KERNEL void *host_calloc(unsigned long count, unsigned long size)
{
	explain_faults();
	return calloc(count, size);
}

FROM_KERNEL void host_free(void *memory)
{
	free(memory);
}
