# Writes OUTPUT, the rows of a C++ table that holds every .cl file: the shared ones in kernels/, and each
# operation's own in src/ops/. A file's name is its path below that folder.
set(rows "")
foreach(folder IN ITEMS "${ROOT}/kernels" "${ROOT}/src/ops")
  file(GLOB_RECURSE names RELATIVE "${folder}" "${folder}/*.cl")
  foreach(name IN LISTS names)
    file(READ "${folder}/${name}" text)
    # MSVC limits one piece of a string literal to 16 KB, so each paragraph is a piece.
    string(REPLACE "\n\n" "\n\n)cltally\"sv R\"cltally(" text "${text}")
    string(APPEND rows "{\"${name}\", R\"cltally(${text})cltally\"sv},\n")
  endforeach()
endforeach()
file(WRITE "${OUTPUT}" "${rows}")
