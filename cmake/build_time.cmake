# Each folder compiles as one file, so its headers are read once. That halves the build's time.
# -DCMAKE_UNITY_BUILD=OFF compiles file by file, as an editor's language server may want.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()

set(QLEARN_UNOPTIMISED "" CACHE STRING "Folders to compile with -O0")

function(folder_of source result)
  cmake_path(GET source PARENT_PATH path)
  cmake_path(GET path FILENAME ${result})
  return(PROPAGATE ${result})
endfunction()

# The option goes on the group's generated file, since a source that has options joins no group.
function(optimise_group target group level)
  set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_${group}_cxx.cxx
                              PROPERTIES COMPILE_OPTIONS ${level})
endfunction()

function(unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    folder_of(${source} folder)
    # A Highway kernel includes its own file once for each instruction set.
    file(STRINGS ${source} includes_itself REGEX foreach_target LIMIT_COUNT 1)
    if(NOT includes_itself)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
    endif()
  endforeach()
  foreach(folder ${QLEARN_UNOPTIMISED})
    optimise_group(${target} ${folder} -O0)
  endforeach()
endfunction()

# After unite_by_folder: in a release build, these sources make groups of their own.
function(optimise_less target level)
  if(NOT CMAKE_BUILD_TYPE STREQUAL Release)
    return()
  endif()
  foreach(source ${ARGN})
    folder_of(${source} folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder}_cold)
    optimise_group(${target} ${folder}_cold ${level})
  endforeach()
endfunction()
