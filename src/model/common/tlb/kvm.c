// SPDX-License-Identifier: GPL-2.0-only
/*
 * The paravirtual flush, after arch/x86/kernel/kvm.c of Linux 6.12, and the
 * host's side of it. A vCPU that the host has preempted cannot answer an IPI,
 * so the guest asks the host to flush it before it runs again.
 */
#include "shootdown.h"

#define KVM_VCPU_PREEMPTED 0x1
#define KVM_VCPU_FLUSH_TLB 0x2

bool kvm_pv_tlb_flush;

static DEFINE_PER_CPU_ALIGNED(u8, vcpu_state);
static DEFINE_PER_CPU(struct cpumask, pv_cpu_mask);

void kvm_guest_init(void)
{
	kvm_pv_tlb_flush = true;
}

/* Fails if the vCPU is running, or resumes under us. Pairs with kvm_host_resume_vcpu(). */
static bool leave_flush_to_host(unsigned int cpu)
{
	u8 *state = per_cpu_ptr(&vcpu_state, cpu);
	u8 seen = READ_ONCE(*state);

	return (seen & KVM_VCPU_PREEMPTED) && try_cmpxchg(state, &seen, seen | KVM_VCPU_FLUSH_TLB);
}

void kvm_flush_tlb_multi(const struct cpumask *mask, struct flush_tlb_info *info)
{
	struct cpumask *running;
	unsigned int cpu;

	/* The scratch mask is this CPU's, so the wait is pinned as well. */
	preempt_disable();
	running = this_cpu_ptr(&pv_cpu_mask);
	cpumask_copy(running, mask);
	for_each_cpu(cpu, running) {
		if (leave_flush_to_host(cpu)) {
			__cpumask_clear_cpu(cpu, running);
			env_event(TLB_SKIP_PREEMPTED);
		}
	}
	native_flush_tlb_multi(running, info);
	preempt_enable();
}

void kvm_host_preempt_vcpu(void)
{
	mmu_set_stopped(true);
	this_cpu_write(vcpu_state, KVM_VCPU_PREEMPTED);
}

void kvm_host_resume_vcpu(void)
{
	/*
	 * One exchange, or a request made between the read and the write would be
	 * lost. Checked by scenario tlb/guest.
	 */
	if (xchg(raw_cpu_ptr(&vcpu_state), (u8)0) & KVM_VCPU_FLUSH_TLB)
		invpcid_flush_all();
	mmu_set_stopped(false);
}
