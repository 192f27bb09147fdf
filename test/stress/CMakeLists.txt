# SPDX-License-Identifier: GPL-2.0-only
find_package(Threads REQUIRED)
pkg_check_modules(URCU REQUIRED IMPORTED_TARGET liburcu-bp)

add_executable(stress cid.c main.c mmu/mmu.c rcu.c processes.c round.c timer.c tlb.c)
schedlab_target_components(stress env env/native env/rbtree model/cid model/timer model/tlb
                           invariants/cid)
target_compile_definitions(stress PRIVATE LAYER_DEBUG=1)
target_include_directories(stress PRIVATE mmu ../support)
target_link_libraries(stress PRIVATE PkgConfig::URCU Threads::Threads)

foreach(name cid timer tlb)
  add_test(NAME stress.${name} COMMAND stress ${name})
  add_test(NAME stress.${name}.oversubscribed COMMAND stress ${name} --cpus 2 --threads-per-cpu 4)
  set_tests_properties(stress.${name} stress.${name}.oversubscribed PROPERTIES
    LABELS "quick;stress" TIMEOUT 600 PROCESSORS 2)
endforeach()
schedlab_test_needs(stress TARGETS stress)

# Twenty operations cannot change the mode three times each way.
add_test(NAME stress.too_short_is_incomplete COMMAND stress cid --operations 1)
set_tests_properties(stress.too_short_is_incomplete PROPERTIES
  LABELS "quick;stress" PASS_REGULAR_EXPRESSION "cid: incomplete: 20 operations.*too few")
