find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(acctune_bench ${sources})
target_link_libraries(acctune_bench PRIVATE acctune_cli benchmark::benchmark_main)
set_target_properties(acctune_bench PROPERTIES OUTPUT_NAME acctune-bench)
add_dependencies(acctune_bench acctune_program)

acctune_ship_targets(benchmarks acctune_bench)
acctune_ship_folder(bench/workloads share/acctune/workloads COMPONENT benchmarks)

file(GLOB programs CONFIGURE_DEPENDS */CMakeLists.txt)
acctune_add_folders(${programs})
