# Writes OUTPUT, the rows of a C++ table that holds every .cl file: the shared ones in kernels/, and those that lie
# beside their host code in src/. A file's name is its path below kernels/, src/ops/ or else src/.
set(rows "")
file(GLOB_RECURSE paths RELATIVE "${ROOT}" "${ROOT}/kernels/*.cl" "${ROOT}/src/*.cl")
foreach(path IN LISTS paths)
  string(REGEX REPLACE "^(kernels|src/ops|src)/(.*)" "\\2" name "${path}")
  file(READ "${ROOT}/${path}" text)
  # MSVC limits one piece of a string literal to 16 KB, so each paragraph is a piece.
  string(REPLACE "\n\n" "\n\n)cltally\"sv R\"cltally(" text "${text}")
  string(APPEND rows "{\"${name}\", R\"cltally(${text})cltally\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "${rows}")
