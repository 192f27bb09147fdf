/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hardware that caches nothing, so that loading CR3 and invalidating are free
 * and a benchmark measures the protocol alone. model/mmu documents the calls.
 */
#ifndef _ENV_ABSENT_MMU_H
#define _ENV_ABSENT_MMU_H

#include <linux/compiler.h>

#include <mmu_types.h>

struct cr3 {
	pgd_t *pgd;
	u16 asid;
};

#define read_cr3()		  ((struct cr3){ NULL, 0 })
#define write_cr3(cr3, flush)	  ((void)(cr3))
#define invlpg(addr)		  ((void)(addr))
#define invpcid_flush_all()	  ((void)0)
#define mmu_set_stopped(stopped)  ((void)0)
#define mmu_pgd_init(pgd, kernel) ((void)0)
#define mmu_pgd_free(pgd)	  ((void)0)

#endif /* _ENV_ABSENT_MMU_H */
