// SPDX-License-Identifier: GPL-2.0-only
/* What only the new code allows, and each validator seen to fail. */
#include <csetjmp>

#include "tlb_test.h"

class Preempted : public TlbTest {
protected:
	/* Switch the flusher out, run @meanwhile, and resume the flusher on @cpu. */
	static std::function<void()> move_to(unsigned int cpu, std::function<void()> meanwhile)
	{
		return [cpu, meanwhile = std::move(meanwhile)] {
			task_struct *flusher = current;

			go_idle(raw_smp_processor_id());
			meanwhile();
			run_on(cpu, flusher);
		};
	}

	void TearDown() override
	{
		tlb_check_quiescent();
		TlbTest::TearDown();
	}
};

TEST_F(Preempted, AnotherTaskFlushesFromTheSameCpu)
{
	start(4);
	mm_struct *b = spawn(3), *a = spawn(2);

	before_wait = move_to(3, [&] {
		run_thread(0, b);
		mm_unmap(b, 1);
	});
	mm_unmap(a, 0);
	EXPECT_EQ(raw_smp_processor_id(), 3U);
	EXPECT_EQ(cached(1), 0b1110U);
	EXPECT_EQ(cached(2), 0b1101U);
}

TEST_F(Preempted, AnotherTaskWaitsForTheSameCsd)
{
	start(2);
	mm_struct *mm = spawn(2);

	before_wait = move_to(0, [&] {
		run_thread(0, mm);
		mm_unmap(mm, 1);
	});
	mm_unmap(mm, 0);
	EXPECT_EQ(count(EV_TLB_IPI), 2U);
	EXPECT_EQ(cached(1), 0U);
}

TEST_F(Preempted, TheWaiterStillWaitsAfterMoving)
{
	start(3);
	mm_struct *mm = spawn(2);

	before_wait = move_to(2, [] {});
	mm_unmap(mm, 0);
	EXPECT_EQ(cached(1), 0b1110U);
}

TEST_F(Preempted, TheCpuThatItLeftGoesOffline)
{
	start(3);
	mm_struct *mm = spawn(2);

	before_wait = move_to(2, env_cpu_offline);
	mm_unmap(mm, 0);
	EXPECT_FALSE(cpu_online(0));
	EXPECT_EQ(cached(1), 0b1110U);
}

TEST_F(Preempted, TheInitiatingCpuIgnoresARequestForTheMmThatItLeft)
{
	start(2);
	mm_struct *b = spawn(0), *a = spawn(2);

	before_dispatch = move_to(1, [] {});
	before_wait = [&] {
		run_thread(0, b);
		inc_mm_tlb_gen(b);
		layer_enter_cpu(1);
	};
	flush_tlb_range(a, address(0), address(1));
	EXPECT_EQ(count(EV_TLB_IPI), 1U);
	EXPECT_EQ(cached(0), 0b1111U);
	EXPECT_EQ(loaded_slot(0).tlb_gen, 0U);
}

/* Two CPUs run one mm. Each test breaks something by hand. */
class Validator : public TlbTest {
protected:
	mm_struct *mm = nullptr;

	void SetUp() override
	{
		start(2);
		mm = spawn(2);
	}

	static std::string verdict()
	{
		tlb_check_quiescent();
		return take_violation();
	}

	static call_single_data_t *csd_to_cpu1()
	{
		return per_cpu_ptr(per_cpu(cfd_data, 0).csd, 1);
	}

	/* Run @operation while flushers cannot see CPU1. */
	void hiding_cpu1(const std::function<void()> &operation)
	{
		cpumask_clear_cpu(1, mm_cpumask(mm));
		operation();
		cpumask_set_cpu(1, mm_cpumask(mm));
	}
};

TEST_F(Validator, NoStaleUseFromTheReturnOfAFlush)
{
	mm->pgd->entries[0] = 0;
	hiding_cpu1([&] { flush_tlb_page(mm, address(1)); });
	EXPECT_EQ(verdict(), "") << "that flush did not cover the page";
	hiding_cpu1([&] { flush_tlb_page(mm, address(0)); });
	EXPECT_EQ(verdict(), "NO-STALE-USE");
	layer_enter_cpu(1);
	mmu_access(address(0), false);
	EXPECT_EQ(take_violation(), "NO-STALE-USE");
}

TEST_F(Validator, NoStaleUseFromTheReturnOfASystemCall)
{
	mm_victim victim = { mm, 0, 0 };

	mm_reclaim_unmap(&victim, true);
	EXPECT_EQ(verdict(), "");
	atomic_set(&mm->tlb_flush_batched, 0);
	mm_protect(mm, 0, false);
	EXPECT_EQ(verdict(), "NO-STALE-USE");
}

TEST_F(Validator, NoStaleUseFromTheFreeOfAPage)
{
	mm_unmap(mm, 1);
	std::swap(mm->pgd->entries[0], mm->pgd->entries[1]);
	EXPECT_EQ(verdict(), "");
	mm_unmap(mm, 1);
	EXPECT_EQ(verdict(), "NO-STALE-USE");
}

TEST_F(Validator, NoStaleUseOfAnotherMmsOrTheKernelsPages)
{
	mm_struct *other = spawn(0);

	write_cr3({ other->pgd, state(0).loaded_mm_asid }, false);
	mmu_access(address(0), false);
	EXPECT_EQ(take_violation(), "NO-STALE-USE");
	write_cr3({ mm->pgd, state(0).loaded_mm_asid }, true);

	ASSERT_EQ(mm_map(&init_mm, 0, true), 0);
	mmu_fill(1, MMU_KERNEL_BASE);
	cpumask_clear_cpu(1, &__cpu_online_mask);
	mm_vunmap(0);
	cpumask_set_cpu(1, &__cpu_online_mask);
	EXPECT_EQ(verdict(), "NO-STALE-USE");
}

TEST_F(Validator, NoFreedWalk)
{
	go_idle(1);
	layer_enter_cpu(0);
	hiding_cpu1([&] { mm_remove_table(mm); });
	EXPECT_EQ(verdict(), "NO-FREED-WALK");
}

TEST_F(Validator, NoFreedWalkOfAWholeMm)
{
	tlb_observer->mm_freed(mm);
	EXPECT_EQ(take_violation(), "NO-FREED-WALK");
}

TEST_F(Validator, ACpuThatIsLeavingAnMmMayWalkItUnlessStrict)
{
	layer_enter_cpu(1);
	tlb_observer->switch_begin();
	cpumask_clear_cpu(1, mm_cpumask(mm));
	layer_enter_cpu(0);
	mm_remove_table(mm);
	EXPECT_EQ(verdict(), "");
	tlb_invariants_start(true);
	EXPECT_EQ(verdict(), "NO-FREED-WALK");
}

TEST_F(Validator, GenHonest)
{
	go_idle(1);
	layer_enter_cpu(0);
	mm_unmap(mm, 0);
	EXPECT_EQ(verdict(), "");
	loaded_slot(1).tlb_gen = 1;
	EXPECT_EQ(verdict(), "GEN-HONEST");
}

TEST_F(Validator, GenBounded)
{
	flush_tlb_mm(mm);
	loaded_slot(1).tlb_gen = 0;
	EXPECT_EQ(verdict(), "GEN-BOUNDED");
	loaded_slot(1).tlb_gen = 2;
	EXPECT_EQ(verdict(), "GEN-BOUNDED");
	tlb_check_mm(mm);
	EXPECT_EQ(take_violation(), "GEN-BOUNDED");
}

TEST_F(Validator, StateMatchesCr3)
{
	write_cr3({ init_mm.pgd, 0 }, true);
	EXPECT_EQ(verdict(), "STATE-MATCHES-CR3");
}

TEST_F(Validator, MaskCovers)
{
	cpumask_clear_cpu(1, mm_cpumask(mm));
	EXPECT_EQ(verdict(), "MASK-COVERS");
}

TEST_F(Validator, RightMm)
{
	struct flush_tlb_info info = {};

	info.mm = spawn(0);
	tlb_observer->handler_begin(&info);
	loaded_slot(0).tlb_gen = inc_mm_tlb_gen(mm);
	tlb_observer->handler_end();
	EXPECT_EQ(take_violation(), "RIGHT-MM");
}

TEST_F(Validator, InfoStable)
{
	before_wait = [] {
		static_cast<struct flush_tlb_info *>(csd_to_cpu1()->info)->end += PAGE_SIZE;
	};
	mm_unmap(mm, 0);
	EXPECT_EQ(take_violation(), "INFO-STABLE");
}

TEST_F(Validator, AckBeforeReturn)
{
	before_wait = [] { cpumask_clear(&current->ipi_mask); };
	mm_unmap(mm, 0);
	EXPECT_EQ(take_violation(), "ACK-BEFORE-RETURN");
}

TEST_F(Validator, CsdExclusive)
{
	before_wait = [] { csd_to_cpu1()->func = [](void *) {}; };
	flush_tlb_mm(mm);
	EXPECT_EQ(take_violation(), "CSD-EXCLUSIVE");

	before_wait = [] {
		preempt_disable();
		tlb_observer->csd_queue(csd_to_cpu1());
		preempt_enable();
	};
	flush_tlb_mm(mm);
	EXPECT_EQ(take_violation(), "CSD-EXCLUSIVE");
}

TEST_F(Validator, CsdAlive)
{
	before_wait = [] { tlb_observer->csds_freed(0); };
	flush_tlb_mm(mm);
	EXPECT_EQ(take_violation(), "CSD-ALIVE");
	flush_tlb_mm(mm);
	EXPECT_EQ(take_violation(), "CSD-ALIVE");
}

TEST_F(Validator, PinnedPercpu)
{
	flush_tlb_local();
	EXPECT_EQ(take_violation(), "PINNED-PERCPU");

	before_wait = [] { tlb_observer->csd_queue(csd_to_cpu1()); };
	flush_tlb_mm(mm);
	EXPECT_EQ(take_violation(), "PINNED-PERCPU");
}

TEST_F(Validator, ProgressOfARequestWithoutAnIpi)
{
	call_single_data_t csd = {};

	csd_queue(&csd, 1);
	EXPECT_EQ(verdict(), "PROGRESS");
}

TEST_F(Validator, ProgressOfAWaitThatCannotEnd)
{
	static std::jmp_buf hung;

	layer_enter_cpu(1);
	local_irq_disable();
	layer_enter_cpu(0);
	env_set_fatal_handler([] { std::longjmp(hung, 1); });
	if (!setjmp(hung))
		flush_tlb_mm(mm);
	env_set_fatal_handler(nullptr);
	EXPECT_EQ(take_violation(), "PROGRESS");
}
