find_package(fmt 9 REQUIRED)
find_package(hwy 1.0 REQUIRED)
find_package(nlohmann_json 3.11 REQUIRED)
find_package(tomlplusplus 3.3 REQUIRED)
find_package(FastFloat REQUIRED)
find_package(tsl-robin-map REQUIRED)
find_package(Threads REQUIRED)
find_library(QLEARN_CSV_LIBRARY csv REQUIRED)
find_library(QLEARN_UTF8PROC_LIBRARY utf8proc REQUIRED)
find_library(QLEARN_XXHASH_LIBRARY xxhash REQUIRED)

set(QLEARN_LIBRARIES
    fmt::fmt hwy::hwy nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus FastFloat::fast_float
    tsl::robin_map Threads::Threads ${QLEARN_CSV_LIBRARY}
    ${QLEARN_UTF8PROC_LIBRARY} ${QLEARN_XXHASH_LIBRARY})

if(QLEARN_ONEDNN)
  # Debian's CMake package for it would ask for OpenCL's headers, which nothing here needs.
  find_library(QLEARN_DNNL_LIBRARY dnnl REQUIRED)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  list(APPEND QLEARN_LIBRARIES ${QLEARN_DNNL_LIBRARY} $<LINK_ONLY:OpenMP::OpenMP_CXX>)
endif()

if(QLEARN_CUDA)
  find_package(CUDAToolkit 13 REQUIRED)
  find_library(QLEARN_CUDNN_LIBRARY cudnn HINTS ${CUDAToolkit_LIBRARY_DIR} ${CUDAToolkit_LIBRARY_ROOT}/lib64 REQUIRED)
  list(APPEND QLEARN_LIBRARIES $<LINK_ONLY:CUDA::cublas> $<LINK_ONLY:CUDA::cudart_static> ${QLEARN_CUDNN_LIBRARY})
endif()
