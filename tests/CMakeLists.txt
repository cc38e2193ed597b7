find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(qlearn_tests ${tests})
unite_by_folder(qlearn_tests ${tests})
target_include_directories(qlearn_tests PRIVATE .)
target_compile_definitions(qlearn_tests PRIVATE QLEARN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The tests spend their time inside the library, so optimising them only slows the build.
target_compile_options(qlearn_tests PRIVATE -O0)
# RapidCheck's headers use what C++23 deprecates.
target_compile_options(qlearn_tests PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
target_precompile_headers(qlearn_tests PRIVATE <filesystem> <fmt/format.h> <gmock/gmock.h> <rapidcheck.h>)
target_link_libraries(qlearn_tests PRIVATE qlearn_commands GTest::gmock_main rapidcheck)

add_test(NAME unit COMMAND qlearn_tests --gtest_brief=1)
set_tests_properties(unit PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
