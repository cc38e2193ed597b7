# Makes one page of the report's HTML, styles and scripts, and compiles it in as a string.

find_file(QLEARN_CHART_JS NAMES chart.umd.min.js chart.min.js PATHS ${CMAKE_SYSTEM_PREFIX_PATH}
          PATH_SUFFIXES share/javascript/chart.js REQUIRED DOC "Chart.js 3 or 4, as one script")

# Joins files in `variable`. Sets `variable`_HASH to what a content security policy knows it by.
function(inline_files variable)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  foreach(file ${ARGN})
    file(READ ${file} content)
    string(APPEND text "${content}\n")
  endforeach()
  string(SHA256 hex "${text}")
  # CMake has no base64. Each three hexadecimal digits make two of its letters.
  set(letters ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
  foreach(at RANGE 0 63 3)
    string(SUBSTRING ${hex}00 ${at} 3 digits)
    foreach(half "/ 64" "% 64")
      math(EXPR index "0x${digits} ${half}")
      string(SUBSTRING ${letters} ${index} 1 letter)
      string(APPEND base64 ${letter})
    endforeach()
  endforeach()
  string(SUBSTRING ${base64} 0 43 base64)
  set(${variable} "${text}" PARENT_SCOPE)
  set(${variable}_HASH "'sha256-${base64}='" PARENT_SCOPE)
endfunction()

block()
  set(page ${PROJECT_SOURCE_DIR}/src/present/page)
  inline_files(STYLE ${page}/report.css)
  inline_files(CHART_JS ${QLEARN_CHART_JS})
  inline_files(SCRIPT ${page}/elements.js ${page}/charts.js ${page}/maps.js ${page}/report.js)
  inline_files(PAGE ${page}/report.html)
  string(CONFIGURE "${PAGE}" PAGE @ONLY)
  configure_file(${page}/page.cpp.in report_page.cpp @ONLY)
  target_sources(qlearn PRIVATE ${PROJECT_BINARY_DIR}/report_page.cpp)
endblock()
