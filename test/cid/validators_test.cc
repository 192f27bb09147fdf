// SPDX-License-Identifier: GPL-2.0-only
/* Each way of corrupting the new code's state is reported, under the right name. */
#include "cid_test.h"

namespace {

class Validators : public CidTest {
protected:
	Tasks t;
	mm_struct *mm = nullptr;
	mm_mm_cid *mc = nullptr;

	/* Four CPUs of eight are allowed. The first two threads run, with IDs 0 and 1. */
	void start(unsigned int threads)
	{
		boot(8);
		t = spawn_threads(threads, first(4));
		mm = t[0]->mm;
		mc = &mm->mm_cid;
		run(t[0], 0);
		run(t[1], 1);
	}

	unsigned int &slot(unsigned int cpu)
	{
		return per_cpu_ptr(mc->pcpu, cpu)->cid;
	}

	static std::string report(bool passed)
	{
		const struct env_violation *found = env_first_violation();
		std::string text = found ? std::string(found->invariant) + ": " + found->detail :
					   "";

		EXPECT_EQ(passed, !found);
		env_clear_violation();
		return text;
	}

	/* The report on the mm while @field holds @value. */
	template <typename T, typename V> std::string with(T &field, V value)
	{
		T saved = field;

		field = value;
		std::string text = report(cid_check_mm(mm, t.data(), t.size()));

		field = saved;
		return text;
	}
};

} // namespace

TEST_F(Validators, UniqueAndRange)
{
	start(3);
	EXPECT_EQ(with(t[1]->mm_cid.cid, 0 | MM_CID_TRANSIT),
		  "UNIQUE: the task on CPU 1 shares ID 0 with another");
	EXPECT_EQ(with(t[1]->mm_cid.cid, 8), "RANGE: the task on CPU 1 reads ID 0x8, with 8 CPUs");
	EXPECT_EQ(with(t[1]->mm_cid.cid, MM_CID_UNSET),
		  "RANGE: the task on CPU 1 reads ID 0x80000000, with 8 CPUs");
}

TEST_F(Validators, Owner)
{
	start(3);
	unsigned int &sleeper = t[2]->mm_cid.cid;

	EXPECT_EQ(with(mm->cid_pool.bits[0], 0xf), "OWNER: ID 3 is allocated but has no owner");
	EXPECT_EQ(with(mm->cid_pool.bits[0], 0x3),
		  "OWNER: ID 2 has an owner but is free in the pool");
	EXPECT_EQ(with(sleeper, 1), "OWNER: ID 1 has two owners");
	EXPECT_EQ(with(sleeper, 8), "OWNER: ID 0x8 is owned, but the pool has only 8");
	EXPECT_EQ(with(sleeper, 2 | MM_CID_TRANSIT),
		  "OWNER: a task is off its CPU with ID 2 in transit");
	EXPECT_EQ(with(sleeper, MM_CID_UNSET | MM_CID_ONCPU),
		  "OWNER: a task's ID word 0xc0000000 has two flags");

	start(6);
	EXPECT_EQ(with(slot(1), 2),
		  "OWNER: the task on CPU 1 has ID word 0x40000001, but its slot 0x2");
	EXPECT_EQ(with(slot(3), 1 | MM_CID_ONCPU), "OWNER: ID 1 has two owners");
}

TEST_F(Validators, Pure)
{
	start(3);
	EXPECT_EQ(with(slot(7), 3 | MM_CID_ONCPU), "PURE: CPU 7 owns ID 3 while tasks own IDs");
	EXPECT_EQ(with(mc->mode, MM_CID_MODE_TO_TASK), "PURE: a task owns ID 0 while CPUs own IDs");
	start(6);
	EXPECT_EQ(with(t[5]->mm_cid.cid, 3), "PURE: a task owns ID 3 while CPUs own IDs");
	EXPECT_EQ(with(mc->mode, MM_CID_MODE_TO_CPU), "PURE: CPU 0 owns ID 0 while tasks own IDs");
}

TEST_F(Validators, Member)
{
	const std::string wrong_list = "MEMBER: the mm's list is not that of its 3 members";

	start(3);
	task_struct *stranger = spawn();

	EXPECT_EQ(with(mc->users, 4), "MEMBER: the mm counts 4 members, but has 3");
	EXPECT_EQ(with(t[2]->mm_cid.active, 0), "MEMBER: task 2 of 3 is not a member of its mm");
	EXPECT_EQ(with(t[2], stranger), "MEMBER: task 2 of 3 is not a member of its mm");
	EXPECT_EQ(with(t[1]->mm_cid.node.next, nullptr), wrong_list);
	EXPECT_EQ(with(t[1]->mm_cid.node.next, &stranger->mm_cid.node), wrong_list);
	EXPECT_EQ(with(t[0]->mm_cid.node.next, mc->user_list.first), wrong_list);

	EXPECT_EQ(report(cid_check_outsider(stranger)),
		  "MEMBER: a task that cannot run user code is a member");
	cpu_rq(2)->idle->mm_cid.cid = 5;
	EXPECT_EQ(report(cid_check_outsider(cpu_rq(2)->idle)),
		  "MEMBER: a task that is not a member has ID word 0x5");
}

TEST_F(Validators, Settled)
{
	start(3);
	EXPECT_EQ(with(mc->mode, MM_CID_MODE_TO_CPU),
		  "SETTLED: the mode is 0x60000000, with no walk in progress");
	EXPECT_EQ(with(mc->update_deferred, true),
		  "SETTLED: an update is deferred, but no work is queued");
	EXPECT_EQ(with(mc->max_cids, 4), "SETTLED: max_cids is 4, not 3");
	EXPECT_EQ(with(mc->pcpu_thrs, 1), "SETTLED: pcpu_thrs is 1, not 0");
	mc->max_cids = 5;
	EXPECT_EQ(report(cid_check_settled(mm, 6)), "SETTLED: task mode with 6 members for 5 IDs");

	start(6);
	EXPECT_EQ(with(mc->pcpu_thrs, 5), "SETTLED: pcpu_thrs is 5, not 1");
	cpumask_set_cpu(4, &mm->cid_cpus_allowed);
	mc->max_cids = 2;
	mc->pcpu_thrs = 4;
	EXPECT_EQ(report(cid_check_settled(mm, 2)),
		  "SETTLED: CPU mode with 2 members, fewer than 4");
}

TEST_F(Validators, Union)
{
	cpumask more = mask_of(first(5)), fewer = mask_of(first(3));

	start(3);
	EXPECT_EQ(with(t[2]->cpus_mask, more), "UNION: a member's CPU 4 is not in the allowed set");
	EXPECT_EQ(with(mc->nr_cpus_allowed, 5),
		  "UNION: the allowed set has 4 CPUs, but is counted as 5");
	EXPECT_EQ(report(cid_check_union(mm, t.data(), 3, &more)),
		  "UNION: the allowed set has lost CPU 4");
	EXPECT_EQ(report(cid_check_union(mm, t.data(), 3, &fewer)),
		  "UNION: CPU 3 is in the allowed set, but never was a member's");
}

TEST_F(Validators, Compact)
{
	start(3);
	mm->cid_pool.bits[0] = 0x23;
	EXPECT_EQ(with(t[2]->mm_cid.cid, 5), "COMPACT: ID 5 is allocated, with 4 CPUs allowed");
}

TEST_F(Validators, Lifetime)
{
	start(2);
	mmgrab(mm);
	exit(t[0]);
	exit(t[1]);
	schedule_work(&mc->work);
	EXPECT_EQ(report(cid_check_mm(mm, nullptr, 0)),
		  "LIFETIME: work is pending on an mm that has no members");
}

TEST_F(Validators, Index)
{
	start(2);
	t[1]->mm_cid.cid = 8;
	do_exit();
	EXPECT_EQ(take_violation(), "INDEX");
}

TEST_F(Validators, Progress)
{
	start(6);
	mm->cid_pool.bits[0] = 0xff;
	EXPECT_DEATH(run_on(2, t[2]), "PROGRESS");
}

TEST_F(Validators, LeaveTheCountersAlone)
{
	start(6);
	env_counters before = sim_counters;

	layer_enter_cpu(5);
	layer_account(ACCOUNT_CID_UPKEEP);
	EXPECT_TRUE(cid_check_mm(mm, t.data(), t.size()));
	EXPECT_EQ(memcmp(&before, &sim_counters, sizeof(before)), 0);
}
