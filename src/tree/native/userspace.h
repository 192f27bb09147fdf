/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Read before each file that runs natively. The compiler sees what it sees in a
 * kernel: x86's own atomics, locks, and per-CPU data behind %gs. Only the
 * assembler is told otherwise, about the instructions that userspace may not run.
 */
#ifndef _TREE_NATIVE_USERSPACE_H
#define _TREE_NATIVE_USERSPACE_H

#define LINUX_TREE  1
#define TREE_NATIVE 1

/* As distributions have it. sched.c asserts that Kbuild's generated offsets still hold. */
#undef CONFIG_NR_CPUS
#define CONFIG_NR_CPUS		4096
#define CONFIG_CPUMASK_OFFSTACK 1

/* The interrupt flag and the last MSR written are per-CPU variables, in runtime.c. */
asm(".macro cli\n movq $0, %gs:native_flags(%rip)\n.endm\n"
    ".macro sti\n movq $0x200, %gs:native_flags(%rip)\n.endm\n"
    ".macro pushf\n pushq %gs:native_flags(%rip)\n.endm\n"
    ".macro wrmsr\n movl %eax, %gs:native_msr(%rip)\n movl %edx, %gs:native_msr+4(%rip)\n.endm\n"
    ".macro invlpg operands:vararg\n.endm\n"
    ".macro invpcid operands:vararg\n.endm\n");

/* What the CPUs have. */
#define NATIVE_FEATURES(each, arg)                                                               \
	each(X86_FEATURE_ALWAYS, arg) each(X86_FEATURE_APIC, arg) each(X86_FEATURE_INVPCID, arg) \
		each(X86_FEATURE_PCID, arg) each(X86_FEATURE_PGE, arg)                           \
			each(X86_FEATURE_POPCNT, arg) each(X86_FEATURE_RDTSCP, arg)              \
				each(X86_FEATURE_TSC, arg) each(X86_FEATURE_XMM2, arg)

#endif /* _TREE_NATIVE_USERSPACE_H */
