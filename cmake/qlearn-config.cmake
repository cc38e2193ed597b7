# The library is static, so a program that links it links what it uses too.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/qlearn-targets.cmake)
