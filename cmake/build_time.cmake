# Two ways to build sooner.

# Where CMAKE_UNITY_BUILD is on, each folder compiles as one file, so its headers are read once.
function(unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source ${ARGN})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    # A Highway kernel includes its own file once for each instruction set.
    file(STRINGS ${source} includes_itself REGEX foreach_target LIMIT_COUNT 1)
    if(NOT includes_itself)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

# A file with options of its own would be left out of a unity build.
function(optimise_less level)
  if(NOT CMAKE_UNITY_BUILD)
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS ${level})
  endif()
endfunction()
