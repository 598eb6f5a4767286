# Makes cltally_shared export what exports.map lists, in the form that the system's linker takes.
set(exports "${CMAKE_CURRENT_LIST_DIR}/exports.map")
if(WIN32)
  # A DLL takes no patterns, so the names are listed once the objects are there.
  set(definition "${CMAKE_CURRENT_BINARY_DIR}/exports.def")
  set(script "${CMAKE_CURRENT_LIST_DIR}/list_dll_exports.cmake")
  set(objects "$<FILTER:$<TARGET_OBJECTS:cltally>,EXCLUDE,[.][gp]ch$>")
  file(GENERATE OUTPUT "objects-$<CONFIG>.txt" CONTENT "$<JOIN:${objects},\n>\n")
  add_custom_command(
    OUTPUT "${definition}"
    COMMAND "${CMAKE_COMMAND}" "-DOBJECTS=objects-$<CONFIG>.txt" "-DOUTPUT=${definition}" -P "${script}"
    DEPENDS cltally "${exports}" "${script}"
    COMMENT "Listing the exports"
    VERBATIM)
  target_sources(cltally_shared PRIVATE "${definition}")
elseif(APPLE)
  set(list "${CMAKE_CURRENT_BINARY_DIR}/exports.txt")
  file(READ "${exports}" patterns)
  string(REGEX MATCHALL " (cltally_|_Z)[^;]+" patterns "${patterns}")
  list(TRANSFORM patterns REPLACE "^ (.+)" "_\\1\n")
  string(CONCAT patterns ${patterns})
  file(CONFIGURE OUTPUT "${list}" CONTENT "${patterns}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${exports}")
  # zig's linker takes no list, and exports everything.
  include(CheckLinkerFlag)
  check_linker_flag(CXX "LINKER:-exported_symbols_list,${list}" CLTALLY_LINKER_TAKES_EXPORTS)
  if(CLTALLY_LINKER_TAKES_EXPORTS)
    target_link_options(cltally_shared PRIVATE "LINKER:-exported_symbols_list,${list}")
  endif()
else()
  target_link_options(cltally_shared PRIVATE "LINKER:--version-script=${exports}")
endif()
set_target_properties(cltally_shared PROPERTIES LINK_DEPENDS "${exports}")
