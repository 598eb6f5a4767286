# The preprocessor takes an unknown name for 0, so a misspelt one would silently choose the wrong code.
# This fails if a kernel's conditional tests a macro that nothing defines, or the host defines one that no kernel names.
# It also fails if either names a kernel file that does not exist.
# It reads the text, and so covers the branches that only other devices compile.
cmake_minimum_required(VERSION 3.21)

function(read_all variable)
  file(GLOB_RECURSE files ${ARGN})
  set(all "")
  foreach(file IN LISTS files)
    file(READ "${file}" text)
    string(APPEND all "\n${text}")
  endforeach()
  # These would upset CMake's lists.
  string(REGEX REPLACE "\\\\\n|[][;]" " " all "${all}")
  set(${variable} "${all}" PARENT_SCOPE)
endfunction()

# The part of each match that is in the pattern's first brackets.
function(find_all variable pattern text)
  string(REGEX MATCHALL "${pattern}" found "${text}")
  list(TRANSFORM found REPLACE "^${pattern}$" "\\1")
  list(REMOVE_DUPLICATES found)
  set(${variable} "${found}" PARENT_SCOPE)
endfunction()

read_all(kernels "${ROOT}/kernels/*.cl" "${ROOT}/src/*.cl")
string(REGEX REPLACE "//[^\n]*" "" kernels "${kernels}")
read_all(host "${ROOT}/src/*.cpp" "${ROOT}/src/*.hpp")

set(macro "[A-Z][A-Z0-9_]*")
find_all(defined "#define (${macro})" "${kernels}")
find_all(injected "[\"D](${macro})[\"( ]" "${host}")
find_all(options " -D(${macro})" "${host}")
# Each operand, such as "term", has macros such as TERM_SIZE.
find_all(operands "\"([a-z_]+)\"" "${host}")
find_all(facts "#define \\$.NAME.(_${macro})" "${kernels}")
find_all(injected_facts "\"(_${macro})\"" "${host}")
list(APPEND facts ${injected_facts})
list(JOIN facts "|" facts)

set(problems "")
find_all(conditions "\n *#(e?l?ifn?d?e?f? [^\n]*)" "${kernels}")
# Lower case is the compiler's, and ${...} is filled in or fails when the text is put together.
string(REGEX REPLACE "\\$\\{[A-Za-z_]+\\}[A-Z0-9_]*|[^A-Za-z0-9_][a-z_0-9][A-Za-z0-9_]*" " " conditions " ${conditions}")
find_all(tested "(${macro})" "${conditions}")
foreach(name IN LISTS tested)
  set(operand "")
  if(name MATCHES "^(.+)(${facts})$")
    string(TOLOWER "${CMAKE_MATCH_1}" operand)
  endif()
  if(NOT (name IN_LIST defined OR name IN_LIST injected OR name IN_LIST options OR operand IN_LIST operands
          OR name MATCHES "^CLK?_"))
    string(APPEND problems "\n  a kernel tests ${name}, which nothing defines")
  endif()
endforeach()

find_all(given "define\\(\"(${macro})" "${host}")
foreach(name IN LISTS given)
  if(NOT kernels MATCHES "[^A-Z0-9_]${name}[^A-Z0-9_]")
    string(APPEND problems "\n  the host defines ${name}, which no kernel names")
  endif()
endforeach()

find_all(files "\"([a-z_]+/[a-z_0-9/]+\\.cl)\"" "${kernels}${host}")
foreach(name IN LISTS files)
  if(NOT (EXISTS "${ROOT}/kernels/${name}" OR EXISTS "${ROOT}/src/ops/${name}" OR EXISTS "${ROOT}/src/${name}"))
    string(APPEND problems "\n  there is no kernel file ${name}")
  endif()
endforeach()

if(problems)
  message(FATAL_ERROR "Misspelt names in kernels:${problems}")
endif()
