find_package(benchmark REQUIRED)

file(GLOB benchmarks CONFIGURE_DEPENDS *_bench.cpp)
add_executable(qlearn_bench ${benchmarks})
target_include_directories(qlearn_bench PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(qlearn_bench PRIVATE qlearn_internals benchmark::benchmark_main)
