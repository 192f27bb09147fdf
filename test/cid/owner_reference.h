/* SPDX-License-Identifier: GPL-2.0-only */
/* The new scheme as sets and maps, with no ID words, slots or fast path. */
#ifndef TEST_OWNER_REFERENCE_H
#define TEST_OWNER_REFERENCE_H

#include "cid_test.h"

class OwnerReference : public Reference {
public:
	void join(task_struct *t, bool is_running) override
	{
		if (t->flags & PF_USER_WORKER)
			return;
		members.insert(t);
		affinity_changed(t);
		if (!evaluate() && !cpu_mode)
			of_task[t] = lowest_not_in(pool());
		if (is_running)
			running[t->cpu] = t;
	}

	void leave(task_struct *t) override
	{
		if (!members.erase(t))
			return;
		running.erase(t->cpu);
		in_transit.erase(t);
		of_task.erase(t);
		evaluate();
	}

	void sched_in(task_struct *t) override
	{
		if (!members.count(t))
			return;
		running[t->cpu] = t;
		if (cpu_mode)
			choose(of_cpu, t->cpu);
		else
			choose(of_task, t);
	}

	void sched_out(task_struct *t) override
	{
		running.erase(t->cpu);
		if (!in_transit.erase(t))
			return;
		bool keep = env_feat(CID_KEEP_TRANSIT) && of_task[t] < max_cids();

		if (keep && cpu_mode)
			of_cpu[t->cpu] = of_task[t];
		if (!keep || cpu_mode)
			of_task.erase(t);
	}

	void affinity_changed(task_struct *t) override
	{
		if (members.count(t))
			allowed.merge(numbers_in(&t->cpus_mask));
	}

	void work_ran() override
	{
		evaluate();
	}

	unsigned int id_of(task_struct *t) override
	{
		return of_task.count(t) ? of_task[t] : of_cpu.at(t->cpu);
	}

	void check(mm_struct *mm) override
	{
		cpumask ever = mask_of(allowed);

		ASSERT_EQ(mm->mm_cid.mode, cpu_mode ? MM_CID_MODE_CPU : MM_CID_MODE_TASK);
		ASSERT_EQ(numbers_in(&mm->cid_pool), pool());
		ASSERT_TRUE(cid_check_union(mm, nullptr, 0, &ever));
	}

private:
	std::set<task_struct *> members, in_transit;
	std::map<unsigned int, task_struct *> running;
	std::map<task_struct *, unsigned int> of_task;
	std::map<unsigned int, unsigned int> of_cpu;
	Numbers allowed;
	size_t possible = num_possible_cpus();
	bool cpu_mode = false;

	Numbers pool()
	{
		Numbers ids;

		for (auto [t, id] : of_task)
			ids.insert(id);
		for (auto [cpu, id] : of_cpu)
			ids.insert(id);
		return ids;
	}

	size_t max_cids()
	{
		return std::min(std::min(allowed.size(), members.size()) * 5 / 4, possible);
	}

	bool few_members()
	{
		size_t u = members.size(), a = allowed.size();

		if (!u)
			return false;
		if (!env_feat(CID_HYSTERESIS))
			return u <= a;
		if (a <= 4 && a < possible)
			return false;
		return 4 * u < 3 * a && u < possible / 2;
	}

	template <typename Owner> void choose(std::map<Owner, unsigned int> &ids, Owner owner)
	{
		unsigned int lowest = lowest_not_in(pool());

		if (!ids.count(owner) ||
		    (env_feat(CID_CONVERGE) && ids[owner] >= max_cids() && lowest < max_cids()))
			ids[owner] = lowest;
	}

	/* Returns true if the mode changed. */
	bool evaluate()
	{
		if (cpu_mode ? !few_members() : members.size() <= max_cids())
			return false;
		std::map<task_struct *, unsigned int> kept;

		for (auto [cpu, t] : running) {
			kept[t] = id_of(t);
			in_transit.insert(t);
		}
		of_task = kept;
		of_cpu.clear();
		cpu_mode = !cpu_mode;
		return true;
	}
};

#endif /* TEST_OWNER_REFERENCE_H */
