# SPDX-License-Identifier: GPL-2.0-only
#
# With the fuzz preset a target links with libFuzzer, and otherwise with corpus_main.c. Either
# way CTest gives it the committed corpus.

function(schedlab_add_fuzzer name)
  cmake_parse_arguments(arg "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(fuzz_${name} ${arg_SOURCES})
  target_link_libraries(fuzz_${name} PRIVATE ${arg_LIBRARIES})
  target_include_directories(fuzz_${name} PRIVATE ../support)

  set(arguments ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
  if(SCHEDLAB_SANITIZE MATCHES fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    # The fixtures' own branches are no guide, and counting them would take most of the time.
    target_compile_options(fuzz_${name} PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:-O1;-fno-sanitize=fuzzer-no-link>")
    list(PREPEND arguments -runs=0)
  else()
    target_sources(fuzz_${name} PRIVATE corpus_main.c)
  endif()
  add_test(NAME fuzz_corpus.${name} COMMAND fuzz_${name} ${arguments})
  set_tests_properties(fuzz_corpus.${name} PROPERTIES LABELS "quick;fuzz" TIMEOUT 600)
  schedlab_test_needs(fuzz_corpus.${name} TARGETS fuzz_${name})
endfunction()

schedlab_add_fuzzer(trace SOURCES trace.c LIBRARIES schedlab_trace)
schedlab_add_fuzzer(tool_text SOURCES trace.c LIBRARIES schedlab_trace)
schedlab_add_fuzzer(trace_dat SOURCES trace.c LIBRARIES schedlab_trace)
target_compile_definitions(fuzz_trace_dat PRIVATE FUZZ_TRACE_DAT=1)
schedlab_add_fuzzer(queue SOURCES queue.c ../queue/queue_driver.c LIBRARIES queue_machine)
schedlab_add_fuzzer(replay SOURCES replay.c LIBRARIES built_machines)
schedlab_add_fuzzer(rtapp SOURCES rtapp.c LIBRARIES schedlab_workload built_machines)
schedlab_add_fuzzer(cid SOURCES cid.cc LIBRARIES cid_machine GTest::gtest)
schedlab_add_fuzzer(timer SOURCES timer.cc LIBRARIES timer_machine GTest::gtest)
schedlab_add_fuzzer(tlb SOURCES tlb.cc LIBRARIES tlb_machine GTest::gtest)
target_compile_definitions(fuzz_tlb PRIVATE TLB_BASELINE=0)

if(SCHEDLAB_SANITIZE MATCHES fuzzer)
  target_sources(fuzz_replay PRIVATE ftrace_mutator.c)
  set_property(SOURCE ftrace_mutator.c PROPERTY COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endif()
