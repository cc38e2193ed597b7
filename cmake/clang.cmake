# Clang, with the standard library of the g++ on the PATH, which may be newer than the system's.
execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc COMMAND_ERROR_IS_FATAL ANY)
cmake_path(GET libgcc PARENT_PATH gcc_folder)
file(REAL_PATH ${gcc_folder} gcc_folder)
set(CMAKE_C_COMPILER clang-22)
set(CMAKE_CXX_COMPILER clang++-22 --gcc-install-dir=${gcc_folder})
