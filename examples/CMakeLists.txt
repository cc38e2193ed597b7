# A project of its own, as a user's would be.
cmake_minimum_required(VERSION 4.4)
project(qlearn_examples LANGUAGES CXX)

set(QLEARN_SOURCE "" CACHE PATH "Build qlearn from this folder, and not use an installed one")
if(QLEARN_SOURCE)
  add_subdirectory(${QLEARN_SOURCE} qlearn)
else()
  find_package(qlearn 0.1 REQUIRED)
endif()

foreach(example own_world own_loop)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE qlearn::qlearn)
endforeach()
