// SPDX-License-Identifier: GPL-2.0-only
/* Each operation, in the old and the new code. */
#include "tlb_test.h"

using Shootdown = VariantTest;
FOR_EACH_VARIANT(Shootdown);

TEST_P(Shootdown, AnUnsharedMmIsFlushedWithoutIpis)
{
	start(4);
	mm_unmap(spawn(1), 1);
	EXPECT_EQ(cached(0), 0b1101U);
	EXPECT_EQ(loaded_slot(0).tlb_gen, 1U);
	EXPECT_EQ(count(EV_TLB_LOCAL_PARTIAL), 1U);
	EXPECT_EQ(count(EV_TLB_IPI) + count(EV_TLB_WAIT) + count(EV_TLB_SHOOTDOWN), 0U);
}

TEST_P(Shootdown, EveryCpuOfTheMmDropsJustThePage)
{
	start(4);
	mm_unmap(spawn(3), 0);
	for (unsigned int cpu = 0; cpu < 3; cpu++)
		EXPECT_EQ(cached(cpu), 0b1110U);
	EXPECT_EQ(count(EV_TLB_IPI), 2U);
	EXPECT_EQ(count(EV_TLB_REMOTE_PARTIAL), 2U);
	EXPECT_EQ(count(EV_TLB_LOCAL_PARTIAL), 1U);
	EXPECT_EQ(count(EV_TLB_WAIT), 1U);
	EXPECT_EQ(count(EV_TLB_WAIT_PINNED), GetParam() == ALL_FEATURES ? 0U : 1U);
	EXPECT_EQ(preempt_count(), 0);
}

TEST_P(Shootdown, AWaitUnderThePageTableLockIsPinned)
{
	start(2);
	mm_struct *mm = spawn(2);
	mm_victim victim = { mm, 0, 0 };

	mm_reclaim_unmap(&victim, false);
	EXPECT_EQ(count(EV_TLB_WAIT_PINNED), 1U);
	EXPECT_EQ(cached(1), 0b1110U);
	mm_reclaim_free(&victim, 1);
	EXPECT_EQ(count(EV_TLB_WAIT), 1U);
}

TEST_P(Shootdown, MoreThan33StridesFlushEverything)
{
	const unsigned long base = 0x10000000;

	start(2);
	mm_struct *mm = spawn(2);

	flush_tlb_mm_range(mm, base, base + 33 * PAGE_SIZE, PAGE_SHIFT, false);
	flush_tlb_mm_range(mm, base, base + (33UL << 21), 21, false);
	EXPECT_EQ(count(EV_TLB_REMOTE_PARTIAL), 2U);
	EXPECT_EQ(cached(1), 0b1111U);
	flush_tlb_mm_range(mm, base, base + 34 * PAGE_SIZE, PAGE_SHIFT, false);
	flush_tlb_mm_range(mm, 0, -PAGE_SIZE, PAGE_SHIFT, false);
	EXPECT_EQ(count(EV_TLB_REMOTE_FULL), 2U);
	EXPECT_EQ(count(EV_TLB_LOCAL_FULL), 2U);
	EXPECT_EQ(cached(1), 0U);
}

TEST_P(Shootdown, ALazyCpuIsSkippedAndCatchesUp)
{
	start(2);
	mm_struct *mm = spawn(2);

	go_idle(1);
	run_on(1, new_thread(mm));
	EXPECT_EQ(cached(1), 0b1111U) << "nothing changed while it was lazy";

	go_idle(1);
	layer_enter_cpu(0);
	mm_unmap(mm, 0);
	EXPECT_EQ(count(EV_TLB_SKIP_LAZY), 1U);
	EXPECT_EQ(count(EV_TLB_IPI) + count(EV_TLB_WAIT), 0U);
	EXPECT_EQ(cached(1), 0b1111U);

	run_on(1, new_thread(mm));
	EXPECT_EQ(cached(1), 0U);
	EXPECT_EQ(count(EV_TLB_SWITCH_FULL), 3U);
}

TEST_P(Shootdown, ALazyCpuLeavesTheMmWhenATableGoes)
{
	start(2);
	mm_struct *mm = spawn(2);

	go_idle(1);
	layer_enter_cpu(0);
	mm_remove_table(mm);
	EXPECT_EQ(count(EV_TLB_IPI), 1U);
	EXPECT_EQ(state(1).loaded_mm, &init_mm);
	EXPECT_FALSE(cpumask_test_cpu(1, mm_cpumask(mm)));
	EXPECT_EQ(mm->pgd->frames_in_use, 0);
}

TEST_P(Shootdown, DeepIdleLeavesTheMm)
{
	start(1);
	mm_struct *mm = spawn(1);

	go_idle(0);
	leave_mm();
	EXPECT_EQ(state(0).loaded_mm, &init_mm);
	EXPECT_TRUE(cpumask_empty(mm_cpumask(mm)));
}

TEST_P(Shootdown, ASwitchingCpuIsATargetAndOneOnAnotherMmIsNot)
{
	start(2);
	mm_struct *mm = spawn(2), *other = spawn(0);

	for (mm_struct *seen : { other, LOADED_MM_SWITCHING }) {
		state(1).loaded_mm = seen;
		before_wait = [&] { state(1).loaded_mm = mm; };
		flush_tlb_page(mm, address(0));
		EXPECT_EQ(count(EV_TLB_IPI), seen == other ? 0U : 1U);
	}
}

TEST_P(Shootdown, ASlotSurvivesASwitchUnlessItsMmChanged)
{
	start(1);
	mm_struct *a = spawn(1), *b = spawn(1);

	run_on(0, new_thread(a));
	EXPECT_EQ(cached(0), 0b1111U);
	EXPECT_EQ(count(EV_TLB_SWITCH_KEPT), 1U);

	mm_unmap(b, 0);
	EXPECT_EQ(count(EV_TLB_LOCAL_PARTIAL), 0U);
	run_on(0, new_thread(b));
	EXPECT_EQ(cached(0), 0U);
}

TEST_P(Shootdown, SlotsAreTakenInRotation)
{
	for (unsigned int slots : { 1, 2, 3, 6 }) {
		start(1);
		ASSERT_EQ(tlb_set_nr_asids(slots), 0);
		mm_struct *first = spawn(1);

		for (unsigned int i = 2; i <= slots + 1; i++) {
			spawn(1);
			EXPECT_EQ(state(0).loaded_mm_asid, i % slots);
		}
		run_on(0, new_thread(first));
		EXPECT_EQ(cached(0), 0U);
		EXPECT_EQ(count(EV_TLB_SWITCH_KEPT), 0U);
	}
	EXPECT_EQ(tlb_set_nr_asids(0), -EINVAL);
	EXPECT_EQ(tlb_set_nr_asids(7), -EINVAL);
}

TEST_P(Shootdown, ARequestThatOvertakesAnotherFlushesEverything)
{
	start(3);
	mm_struct *mm = spawn(3);

	before_dispatch = [&] {
		layer_enter_cpu(1);
		mm_unmap(mm, 1);
		EXPECT_EQ(cached(2), 0U);
		mmu_fill(2, address(2));
		layer_enter_cpu(0);
	};
	mm_unmap(mm, 0);
	EXPECT_EQ(cached(2), 0b0100U) << "the late request is ignored";
	EXPECT_EQ(count(EV_TLB_REMOTE_FULL), 2U);
	EXPECT_EQ(count(EV_TLB_REMOTE_PARTIAL), 0U);
}

TEST_P(Shootdown, RequestsQueuedTogetherShareAnIpi)
{
	start(3);
	mm_struct *mm = spawn(3);

	before_wait = [&] {
		layer_enter_cpu(1);
		mm_unmap(mm, 1);
		layer_enter_cpu(0);
	};
	mm_unmap(mm, 0);
	EXPECT_EQ(count(EV_TLB_IPI), 3U);
	EXPECT_EQ(cached(2), 0U);
}

TEST_P(Shootdown, OneBatchFlushesSeveralMms)
{
	start(3);
	mm_struct *a = spawn(3), *b = spawn(2);
	mm_victim victims[] = { { a, 0, 0 }, { b, 1, 0 }, { b, 2, 0 } };

	for (mm_victim &victim : victims)
		mm_reclaim_unmap(&victim, true);
	EXPECT_EQ(count(EV_TLB_IPI), 0U);
	mm_reclaim_free(victims, 3);
	EXPECT_EQ(count(EV_TLB_IPI), 2U);
	EXPECT_EQ(count(EV_TLB_REMOTE_FULL), 2U);
	EXPECT_EQ(count(EV_TLB_WAIT_PINNED), GetParam() == ALL_FEATURES ? 0U : 1U);
	EXPECT_EQ(cached(0) | cached(1) | cached(2), 0U);
	EXPECT_TRUE(cpumask_empty(&current->tlb_ubc.arch.cpumask));
}

TEST_P(Shootdown, ABatchOfThisCpuAloneNeedsNoIpi)
{
	arch_tlbflush_unmap_batch batch = {};

	start(2);
	mm_struct *mm = spawn(1);

	EXPECT_FALSE(arch_tlbbatch_should_defer(mm));
	arch_tlbbatch_add_pending(&batch, mm, address(0));
	arch_tlbbatch_flush(&batch);
	EXPECT_EQ(count(EV_TLB_LOCAL_FULL), 1U);
	EXPECT_EQ(count(EV_TLB_SHOOTDOWN), 0U);
}

TEST_P(Shootdown, ASystemCallFlushesAPendingBatchOnce)
{
	start(2);
	mm_struct *mm = spawn(2);
	mm_victim victim = { mm, 0, 0 };

	mm_reclaim_unmap(&victim, true);
	layer_enter_cpu(1);
	EXPECT_NE(mmu_access(address(0), true), 0);
	mm_protect(mm, 0, false);
	EXPECT_EQ(mmu_access(address(0), true), 0);
	mm_protect(mm, 0, false);
	EXPECT_EQ(count(EV_TLB_SHOOTDOWN), 1U);
}

TEST_P(Shootdown, TheBatchCountNeverWrapsToNothingPending)
{
	start(1);
	mm_struct *mm = spawn(0);

	for (unsigned int i = 0; i < 1U << 15; i++)
		set_tlb_ubc_flush_pending(mm, address(0));
	flush_tlb_batched_pending(mm);
	EXPECT_EQ(atomic64_read(&mm->context.tlb_gen), (1 << 15) + 1);
}

TEST_P(Shootdown, ProtectAndRemapTakeEffectEverywhere)
{
	start(2);
	mm_struct *mm = spawn(2);
	u8 moved = mm->pgd->entries[1];

	mm_protect(mm, 0, false);
	EXPECT_EQ(mm_remap(mm, 1, 2), -EEXIST);
	mm_unmap(mm, 2);
	EXPECT_EQ(mm_remap(mm, 1, 2), 0);

	layer_enter_cpu(1);
	EXPECT_NE(mmu_access(address(0), false), 0);
	EXPECT_EQ(mmu_access(address(0), true), 0);
	EXPECT_EQ(mmu_access(address(1), false), 0);
	EXPECT_EQ(mmu_access(address(2), true), moved);
}

TEST_P(Shootdown, KernelRangesReachEveryOnlineCpu)
{
	start(4);
	spawn(2);
	go_idle(1);
	layer_enter_cpu(3);
	env_cpu_offline();
	layer_enter_cpu(0);
	ASSERT_EQ(mm_map(&init_mm, 0, true), 0);
	mmu_fill(1, MMU_KERNEL_BASE);
	ASSERT_NE(per_cpu(mmu_cpu, 1).tlbs[MMU_GLOBAL].entries[0], 0);

	mm_vunmap(0);
	EXPECT_EQ(per_cpu(mmu_cpu, 1).tlbs[MMU_GLOBAL].entries[0], 0);
	flush_tlb_kernel_range(MMU_KERNEL_BASE, MMU_KERNEL_BASE + 33 * PAGE_SIZE);
	EXPECT_EQ(count(EV_TLB_KERNEL_PARTIAL), 6U);
	EXPECT_EQ(cached(1), 0b1111U);
	flush_tlb_kernel_range(MMU_KERNEL_BASE, MMU_KERNEL_BASE + 34 * PAGE_SIZE);
	EXPECT_EQ(count(EV_TLB_KERNEL_FULL), 3U);
	EXPECT_EQ(cached(1), 0U);
	EXPECT_EQ(count(EV_TLB_WAIT_PINNED), 3U);
}

TEST_P(Shootdown, APreemptedVcpuIsFlushedByTheHost)
{
	start(3);
	kvm_guest_init();
	mm_struct *mm = spawn(3);

	layer_enter_cpu(2);
	kvm_host_preempt_vcpu();
	kvm_host_resume_vcpu();
	EXPECT_EQ(cached(2), 0b1111U);

	kvm_host_preempt_vcpu();
	layer_enter_cpu(0);
	mm_remove_table(mm);
	tlb_check_all_cpus();
	EXPECT_EQ(count(EV_TLB_IPI), 1U);
	EXPECT_EQ(count(EV_TLB_SKIP_PREEMPTED), 1U);
	EXPECT_EQ(count(EV_TLB_WAIT_PINNED), 1U);
	layer_enter_cpu(2);
	kvm_host_resume_vcpu();
	EXPECT_EQ(cached(2), 0U);
}

TEST_P(Shootdown, CsdsComeWithTheFirstIpiAndOnlyTheOldCodeFreesThem)
{
	start(2);
	mm_struct *mm = spawn(2);

	EXPECT_EQ(per_cpu(cfd_data, 0).csd, nullptr);
	mm_unmap(mm, 0);
	EXPECT_NE(per_cpu(cfd_data, 0).csd, nullptr);
	EXPECT_EQ(per_cpu(cfd_data, 1).csd, nullptr);

	go_idle(0);
	env_cpu_offline();
	EXPECT_FALSE(cpumask_test_cpu(0, mm_cpumask(mm)));
	EXPECT_EQ(per_cpu(cfd_data, 0).csd == nullptr, GetParam() == LINUX_6_12);
	env_cpu_online();
	run_thread(0, mm);
	mm_unmap(mm, 1);
	EXPECT_EQ(cached(1), 0b1100U);
}

TEST_P(Shootdown, AFlushWorksWithoutMemoryForCsds)
{
	start(3);
	mm_struct *mm = spawn(3);

	env_fail_allocation(1);
	mm_unmap(mm, 0);
	EXPECT_EQ(per_cpu(cfd_data, 0).csd, nullptr);
	EXPECT_EQ(cached(0) | cached(1) | cached(2), 0b1110U);
}

TEST_P(Shootdown, TheDescriptorHasItsOwnCacheLine)
{
	const struct flush_tlb_info *info = nullptr;

	start(2);
	before_wait = [&] { info = current->flush_watch.info; };
	flush_tlb_mm(spawn(2));
	ASSERT_NE(info, nullptr);
	EXPECT_EQ((uintptr_t)info % 64, 0U);
	EXPECT_EQ(sizeof(*info), 64U);
	EXPECT_EQ(info == per_cpu_ptr(&flush_tlb_info, 0), GetParam() >= NO_STACK_DESCRIPTOR);
}

TEST_P(Shootdown, AnMmThatIsGoneLeavesNothingForItsSuccessor)
{
	start(1);
	run_on(0, copy_process(nullptr, CLONE_KIND_PROCESS));
	for (unsigned int i = 0; i < 20; i++) {
		EXPECT_EQ(mmu_access(address(0), false), 0);
		ASSERT_EQ(mm_map(current->mm, 0, true), 0);
		EXPECT_NE(mmu_access(address(0), false), 0);
		ASSERT_EQ(do_execve(false), 0);
	}
}

TEST_P(Shootdown, TheLargestMachine)
{
	start(4096);
	mm_unmap(spawn(4096), 3);
	EXPECT_EQ(count(EV_TLB_IPI), 4095U);
	EXPECT_EQ(cached(4095), 0b0111U);
}
