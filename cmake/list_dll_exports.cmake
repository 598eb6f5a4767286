# Writes OUTPUT, a .def file of the symbols that exports.map lists, among those of the files listed in OBJECTS.
cmake_minimum_required(VERSION 3.21)

# This is what WINDOWS_EXPORT_ALL_SYMBOLS runs. It reads objects of either ABI, and needs no other tool.
file(REMOVE "${OUTPUT}")  # It would keep a file that is newer than the objects.
execute_process(COMMAND "${CMAKE_COMMAND}" -E __create_def "${OUTPUT}" "${OBJECTS}" COMMAND_ERROR_IS_FATAL ANY)
file(STRINGS "${OUTPUT}" symbols REGEX "cltally")

file(READ "${CMAKE_CURRENT_LIST_DIR}/exports.map" map)
string(REGEX MATCHALL " (cltally_|_Z)[^;]+" patterns "${map}")
list(TRANSFORM patterns REPLACE " |\\*$" "")

# MSVC's names run from the inside out: ?function@Class@cltally@@, and ??0Class@cltally@@ for a constructor.
string(REGEX MATCHALL "6detail[0-9]+[a-z_]+" called "${map}")
list(TRANSFORM called REPLACE "6detail[0-9]+(.+)" "[?]\\1@detail@cltally@@")
list(APPEND patterns ${called} "[?]([A-Za-z0-9_]+@|[?][0-9A-Z])([A-Z][A-Za-z0-9_]*@)*cltally@@")

list(JOIN patterns "|" patterns)
list(FILTER symbols INCLUDE REGEX "^\t(${patterns})")
list(JOIN symbols "\n" symbols)
file(WRITE "${OUTPUT}" "EXPORTS\n${symbols}\n")
