file(GLOB readers CONFIGURE_DEPENDS *.cpp)
add_executable(qlearn_fuzz ${readers})
unite_by_folder(qlearn_fuzz ${readers})
target_link_libraries(qlearn_fuzz PRIVATE qlearn_internals -fsanitize=fuzzer)
