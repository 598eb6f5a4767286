# Writes OUTPUT, the rows of a C++ table that holds every .cl file under ROOT.
file(GLOB_RECURSE names RELATIVE "${ROOT}" "${ROOT}/*.cl")
set(rows "")
foreach(name IN LISTS names)
  file(READ "${ROOT}/${name}" text)
  string(APPEND rows "{\"${name}\", R\"cltally(${text})cltally\"sv},\n")
endforeach()
file(WRITE "${OUTPUT}" "${rows}")
