// SPDX-License-Identifier: GPL-2.0-only
/*
 * Print the signature of an x86 CPU's hypervisor, if it has one. It tells QEMU's emulator from
 * KVM whichever CPU model they present, and /proc/cpuinfo does not.
 */
#ifdef __x86_64__
#include <cpuid.h>
#include <stdio.h>

#define HYPERVISOR_PRESENT (1U << 31)
#define HYPERVISOR_LEAF	   0x40000000

int main(void)
{
	unsigned int eax, name[3];

	__cpuid(1, eax, name[0], name[1], name[2]);
	if (!(name[1] & HYPERVISOR_PRESENT))
		return 0;
	__cpuid(HYPERVISOR_LEAF, eax, name[0], name[1], name[2]);
	printf("hypervisor %.12s\n", (const char *)name);
	return 0;
}
#else
int main(void)
{
	return 0;
}
#endif
