cmake_minimum_required(VERSION 4.4)
project(qlearn VERSION 0.2.0 DESCRIPTION "Q-learning, from a 2x3 grid to deep networks" LANGUAGES C CXX)

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "qlearn needs GCC 16, and this is ${CMAKE_CXX_COMPILER_VERSION}. Name a newer one in CXX")
endif()

option(QLEARN_CLI "Build the qlearn program" ${PROJECT_IS_TOP_LEVEL})
option(QLEARN_PYTHON "Build the Python package, into python/ of the build folder" OFF)
option(QLEARN_ONEDNN "Build with oneDNN, for bf16 and for networks on several threads" ON)
option(QLEARN_CUDA "Build the back end for NVIDIA GPUs, which needs CUDA 13 and cuDNN 9" OFF)
option(QLEARN_TESTS "Build the tests and benchmarks" OFF)
option(QLEARN_FUZZ "Build the libFuzzer targets" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
  endif()
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-sign-compare;-Wno-missing-field-initializers>")
# Fused multiply-adds happen only where a kernel asks, so one formula gives the same bits everywhere.
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off;-fno-trapping-math;-fno-math-errno>")

include(cmake/dependencies.cmake)
include(cmake/build_time.cmake)
include(cmake/backends.cmake)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/nn/(cuda/|onednn/|hardware)")
add_library(qlearn STATIC ${sources} $<TARGET_OBJECTS:qlearn_backends>)
add_library(qlearn::qlearn ALIAS qlearn)
unite_by_folder(qlearn ${sources})
set_target_properties(qlearn PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
target_compile_features(qlearn PUBLIC cxx_std_23)
target_compile_definitions(qlearn PRIVATE QLEARN_VERSION="${PROJECT_VERSION}")
target_include_directories(qlearn PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> PRIVATE src)
target_link_libraries(qlearn PRIVATE ${QLEARN_LIBRARIES})
include(cmake/report_page.cmake)

# Code that handles files and text gains nothing from optimising, which would double the build's time.
set(cold ${sources})
list(FILTER cold INCLUDE REGEX "/src/(api|present|run|io)/[a-z_]+.cpp$")
list(FILTER cold EXCLUDE REGEX "/(agent|atlas|cases|checked_world|csv|environment|episodes|evaluation|exact|export_csv|fingerprint|history|predict|sheet|states|text|training|witness).cpp$")
optimise_less(qlearn -Og ${cold} src/core/field_list.cpp src/core/fields.cpp)

# What the program, the tests and the benchmarks link: the library with its inner headers.
add_library(qlearn_internals INTERFACE)
target_include_directories(qlearn_internals INTERFACE src)
target_link_libraries(qlearn_internals INTERFACE qlearn ${QLEARN_LIBRARIES})

# The command line is a library too, because the Python package and the tests call it.
file(GLOB commands CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER commands EXCLUDE REGEX main.cpp$)
if(QLEARN_CLI OR QLEARN_PYTHON)
  find_package(CLI11 2.1 REQUIRED)
  add_library(qlearn_commands STATIC ${commands})
  set_target_properties(qlearn_commands PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_include_directories(qlearn_commands PUBLIC cli)
  target_link_libraries(qlearn_commands PUBLIC qlearn_internals PRIVATE CLI11::CLI11)
  unite_by_folder(qlearn_commands ${commands})
  # Parsing flags takes no time to run, but a long time to optimise.
  optimise_less(qlearn_commands -O0 ${commands})

  add_executable(qlearn_program cli/main.cpp)
  set_target_properties(qlearn_program PROPERTIES OUTPUT_NAME qlearn)
  target_link_libraries(qlearn_program PRIVATE qlearn_commands)
endif()

if(QLEARN_PYTHON)
  add_subdirectory(python)
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()

if(QLEARN_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()

if(QLEARN_FUZZ)
  add_subdirectory(fuzz)
endif()
