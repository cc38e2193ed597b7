# The back ends that a build can do without. They are a target of their own, so that switching one
# compiles nothing else again.
set(backends src/nn/hardware.cpp)
if(QLEARN_ONEDNN)
  file(GLOB onednn CONFIGURE_DEPENDS src/nn/onednn/*.cpp)
  list(APPEND backends ${onednn})
endif()
if(QLEARN_CUDA)
  if(NOT CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 75 CACHE STRING "Newer GPUs compile this code for themselves")
  endif()
  enable_language(CUDA)
  # nvcc's host compiler is older, and its C++ library must not be linked in place of ours.
  list(FILTER CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES EXCLUDE REGEX /gcc/)
  file(GLOB cuda CONFIGURE_DEPENDS src/nn/cuda/*.cpp src/nn/cuda/*.cu)
  list(APPEND backends ${cuda})
endif()

# nvcc stops at C++20, so the headers that the kernels include do too.
add_library(qlearn_backends OBJECT ${backends})
unite_by_folder(qlearn_backends ${backends})
set_target_properties(qlearn_backends PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_STANDARD 23 CUDA_STANDARD 20
                      CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden)
target_include_directories(qlearn_backends PRIVATE include src)
target_link_libraries(qlearn_backends PRIVATE fmt::fmt $<$<BOOL:${QLEARN_ONEDNN}>:OpenMP::OpenMP_CXX>
                      $<$<BOOL:${QLEARN_CUDA}>:CUDA::toolkit>)
set_source_files_properties(src/nn/hardware.cpp PROPERTIES COMPILE_DEFINITIONS
                            "QLEARN_ONEDNN=$<BOOL:${QLEARN_ONEDNN}>;QLEARN_CUDA=$<BOOL:${QLEARN_CUDA}>")
# The rules are constexpr functions, and the kernels lambdas. 554 is a harmless conversion.
target_compile_options(qlearn_backends PRIVATE
                       "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--extended-lambda;--diag-suppress=554>")
