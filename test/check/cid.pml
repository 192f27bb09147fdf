/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The concurrency-ID protocol on two CPUs with three tasks, written a second time
 * for SPIN. It matches the scenario cid/round-trip: context switches with
 * migration, clone and exit, no hysteresis, sequential consistency.
 *
 * SWITCHES, CLONES, EXITS	budgets, or 0 for no limit
 * DIRECT_HANDOVER		the bug task-to-cpu-direct-handover
 * OUTCOMES			print the words of each state at rest
 *
 * A spin loop waits here until a round can succeed, so a livelock of the C code
 * is an invalid end state.
 */
#define CPUS	2
#define TASKS	3
#define IDLE	TASKS

#define TRANSIT	8
#define ONCPU	16
#define UNSET	32
#define TO_CPU	(ONCPU | TRANSIT)
#define number(word)	((word) & ~TO_CPU)
#define on_task(word)	((word) < TRANSIT)
#define on_cpu(word)	(((word) & ONCPU) != 0)
#define in_transit(word) (((word) & TRANSIT) != 0)

#define POOL_FULL (pool == (1 << CPUS) - 1)
#define affordable(used, budget) (budget == 0 || used < budget)
#define spend(used, budget) used = used + (budget != 0)

/* What a task is doing. It can be switched out unless it is busy. */
#define RESTING		0
#define WORKING		1
#define WANTS_MUTEX	2
#define SPINNING	3
#define busy(t)		(doing[t] == WORKING || (doing[t] == WANTS_MUTEX && !mutex))
#define runs(t)		(curr[cpu[t]] == t && !switching[cpu[t]])
#define in_user_mode(t)	(member[t] && runs(t) && doing[t] == RESTING)

byte pool, mode, max_cids, users, slot[CPUS], user_list[TASKS];
byte cid[TASKS + 1], cpu[TASKS], doing[TASKS + 1], curr[CPUS];
byte switches, clones, exits;
bool mutex, rq_locked[CPUS], switching[CPUS];
bool allocated[TASKS], runnable[TASKS], picked[TASKS], migrating[TASKS], member[TASKS + 1];

inline lock_rq(c)
{
	d_step { !rq_locked[c]; rq_locked[c] = true }
}

inline put(word)
{
	pool = pool & ~(1 << number(word))
}

inline put_task(t)
{
	d_step { put(cid[t]); cid[t] = UNSET }
}

inline set_running(t, c, word)
{
	d_step { slot[c] = word; cid[t] = slot[c] }
}

inline try_get(result, limit)
{
	result = ((pool & 1) == 0 -> 0 : ((pool & 2) == 0 -> 1 : UNSET));
	d_step {
		if
		:: result < limit && (pool >> result & 1) == 0 -> pool = pool | 1 << result
		:: else -> result = UNSET
		fi
	}
}

inline get(result, limit)
{
	try_get(result, limit);
	do
	:: result == UNSET && !POOL_FULL -> try_get(result, CPUS)
	:: result != UNSET -> break
	od;
	skip /* a break may not lead into a d_step */
}

inline sched_out(c, prev)
{
	seen_mode = mode;
	if
	:: !in_transit(seen_mode) && number(cid[prev]) < max_cids ->
		set_running(prev, c, number(cid[prev]) | seen_mode)
	:: else -> put_task(prev)
	fi
}

inline sched_in_slow(c, next)
{
#ifdef DIRECT_HANDOVER
	if
	:: on_cpu(slot[c]) && on_task(cid[next]) -> put(cid[next])
	:: else
	fi;
#endif
	if
	:: on_cpu(slot[c]) -> id = number(slot[c])
	:: !on_cpu(slot[c]) && on_task(cid[next]) -> id = cid[next]
	:: else -> get(id, seen_max)
	fi;
	if
	:: !in_transit(seen_mode) && id >= seen_max ->
		try_get(lower, seen_max);
		if
		:: lower != UNSET -> d_step { put(id); id = lower }
		:: else
		fi
	:: else
	fi;
#ifdef DIRECT_HANDOVER
	seen_mode = (seen_mode == TO_CPU -> ONCPU : seen_mode);
#endif
	set_running(next, c, id | (in_transit(seen_mode) -> TRANSIT : seen_mode))
}

inline sched_in(c, next)
{
	seen_mode = mode;
	seen_max = max_cids;
	if
	:: (seen_mode | cid[next]) < seen_max
	:: d_step { seen_mode == ONCPU && (slot[c] ^ ONCPU) < seen_max; cid[next] = slot[c] }
	:: (seen_mode | cid[next]) >= seen_max &&
	   (seen_mode != ONCPU || (slot[c] ^ ONCPU) >= seen_max) ->
		sched_in_slow(c, next)
	fi
}

#define can_switch	(!busy(curr[c]))
#define can_pick(t)	(can_switch && runnable[t] && !picked[t])
#define PICK(t) \
	:: d_step { can_pick(t) && doing[t] == RESTING && affordable(switches, SWITCHES); \
		    spend(switches, SWITCHES); next = t; picked[t] = true; switching[c] = true } \
	:: d_step { can_pick(t) && (busy(t) || doing[t] == SPINNING); \
		    next = t; picked[t] = true; switching[c] = true }

proctype scheduler(byte c)
{
	byte prev, next, source, seen_mode, seen_max, id, lower;

end:	if
	PICK(0)
	PICK(1)
	PICK(2)
	:: d_step { can_switch && curr[c] != IDLE && affordable(switches, SWITCHES);
		    spend(switches, SWITCHES); next = IDLE; switching[c] = true }
	fi;
	if
	:: next != IDLE && cpu[next] != c ->
		d_step { !rq_locked[cpu[next]]; source = cpu[next]; rq_locked[source] = true }
		migrating[next] = true;
		d_step { cpu[next] = c; rq_locked[source] = false; source = 0 }
		d_step { !rq_locked[c]; migrating[next] = false }
	:: else
	fi;
	d_step { !rq_locked[c]; rq_locked[c] = true; prev = curr[c]; curr[c] = next }
	if
	:: in_transit(cid[prev]) -> sched_out(c, prev)
	:: else
	fi;
	if
	:: member[next] -> sched_in(c, next)
	:: else
	fi;
	d_step {
		rq_locked[c] = false;
		switching[c] = false;
		if
		:: prev != IDLE -> picked[prev] = false; allocated[prev] = runnable[prev]
		:: else
		fi;
		prev = 0; next = 0; seen_mode = 0; seen_max = 0; id = 0; lower = 0
	}
	goto end
}

inline lock_task_rq(t)
{
	do
	:: rq = cpu[t];
		lock_rq(rq);
		if
		:: rq == cpu[t] && !migrating[t] -> break
		:: else ->
			d_step { rq_locked[rq] = false; doing[me] = SPINNING }
			d_step { runs(me) && !migrating[t]; doing[me] = WORKING }
		fi
	od
}

#ifdef DIRECT_HANDOVER
#define WALKED ONCPU
#else
#define WALKED TRANSIT
#endif

inline walk_tasks()
{
	i = users;
	do
	:: i > 0 ->
		i--;
		lock_task_rq(user_list[i]);
		if
		:: on_task(cid[user_list[i]]) && curr[rq] == user_list[i] ->
			set_running(user_list[i], rq, cid[user_list[i]] | WALKED)
		:: on_task(cid[user_list[i]]) && curr[rq] != user_list[i] -> put_task(user_list[i])
		:: else
		fi;
		d_step { rq_locked[rq] = false; rq = 0 }
	:: else -> break
	od
}

inline walk_cpus()
{
	for (i : 0 .. CPUS - 1) {
		lock_rq(i);
		if
		:: on_cpu(slot[i]) && member[curr[i]] ->
			set_running(curr[i], i, number(slot[i]) | TRANSIT)
		:: on_cpu(slot[i]) && !member[curr[i]] ->
			d_step { put(slot[i]); slot[i] = number(slot[i]) }
		:: else
		fi;
		rq_locked[i] = false
	}
	i = 0
}

inline evaluate_and_settle()
{
	max_cids = (users < CPUS -> users : CPUS);
	if
	:: mode == 0 && users > max_cids -> mode = TO_CPU; walk_tasks(); mode = ONCPU
	:: mode == ONCPU && users <= CPUS -> mode = TRANSIT; walk_cpus(); mode = 0
	:: else
	fi
}

inline lock_mutex()
{
	d_step { runs(me) && !mutex; mutex = true; doing[me] = WORKING }
}

#define ROOM (!allocated[0] || !allocated[1] || !allocated[2])

proctype task(byte me)
{
	byte child, i, rq, id;

end:	do
	:: d_step {
		in_user_mode(me) && ROOM && affordable(clones, CLONES);
		spend(clones, CLONES);
		child = (!allocated[0] -> 0 : (!allocated[1] -> 1 : 2));
		allocated[child] = true;
		doing[me] = WORKING
	   }
		d_step { cpu[child] = cpu[me]; doing[me] = WANTS_MUTEX }
		lock_mutex();
		d_step { member[child] = true; user_list[users] = child; users++ }
		evaluate_and_settle();
		if
		:: mode == 0 -> get(id, max_cids); d_step { cid[child] = id; id = 0 }
		:: else
		fi;
		mutex = false;
		d_step { runnable[child] = true; child = 0; doing[me] = RESTING }
	:: d_step {
		in_user_mode(me) && affordable(exits, EXITS);
		spend(exits, EXITS);
		doing[me] = WANTS_MUTEX
	   }
		lock_mutex();
		member[me] = false;
		d_step {
			if
			:: on_cpu(cid[me]) -> cid[me] = UNSET
			:: else -> put_task(me)
			fi;
			users--;
			for (i : 0 .. TASKS - 2) {
				id = id || user_list[i] == me;
				user_list[i] = user_list[i + id]
			}
			user_list[users] = 0; i = 0; id = 0
		}
		if
		:: users > 0 -> evaluate_and_settle()
		:: else
		fi;
		mutex = false;
		d_step { runnable[me] = false; doing[me] = RESTING }
	od
}

#define clash(a, b) (in_user_mode(a) && in_user_mode(b) && number(cid[a]) == number(cid[b]))

init
{
	atomic {
		pool = 3; max_cids = 2; users = 2; user_list[1] = 1;
		cid[1] = 1; cid[2] = UNSET; cid[IDLE] = UNSET;
		curr[1] = IDLE; picked[0] = true;
		allocated[0] = true; runnable[0] = true; member[0] = true;
		allocated[1] = true; runnable[1] = true; member[1] = true;
		run scheduler(0); run scheduler(1); run task(0); run task(1); run task(2)
	}
end:	do
	:: atomic { clash(0, 1) || clash(0, 2) || clash(1, 2) -> assert(false) }
#ifdef OUTCOMES
	:: d_step {
		!switching[0] && !switching[1] && doing[0] + doing[1] + doing[2] == RESTING;
		printf("rest %d %d %d %d %d %d %d %d %d\n", cid[0], cid[1], cid[2],
		       curr[0], curr[1], slot[0], slot[1], mode, pool)
	   }
#endif
	od
}
