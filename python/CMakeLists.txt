find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB bindings CONFIGURE_DEPENDS native/*.cpp)
nanobind_add_module(qlearn_python NB_SUPPRESS_WARNINGS NOMINSIZE ${bindings})
target_link_libraries(qlearn_python PRIVATE qlearn_commands)
# The C++ library of this compiler is newer than a wheel may ask of a machine.
target_link_options(qlearn_python PRIVATE -static-libstdc++ LINKER:--exclude-libs,libstdc++.a)
# nanobind needs a newer robin-map than Debian 12 has, and brings one.
target_include_directories(nanobind-static BEFORE PRIVATE ${nanobind_ROOT}/../ext/robin_map/include)
target_compile_options(nanobind-static PRIVATE -Wno-shadow)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # It is not ours to lint.
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
unite_by_folder(qlearn_python ${bindings})
# Nothing in these files runs once a step of training.
optimise_less(qlearn_python -Og native/many.cpp native/module.cpp)
install(TARGETS qlearn_python LIBRARY DESTINATION qlearn COMPONENT python EXCLUDE_FROM_ALL)

# With this folder of the build on PYTHONPATH, the package imports without being installed.
set(package ${CMAKE_CURRENT_BINARY_DIR}/qlearn)
set_target_properties(qlearn_python PROPERTIES OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/qlearn qlearn/*.py)
foreach(module ${modules})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/qlearn/${module} ${package}/${module} SYMBOLIC)
endforeach()
