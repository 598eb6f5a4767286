# What `cmake --install` and CPack deliver. Every path in it is relative, so an installation can be moved.
include(CMakePackageConfigHelpers)
set(package_destination "${CMAKE_INSTALL_LIBDIR}/cmake/cltally")

install(TARGETS cltally_shared EXPORT cltally-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT cltally-targets NAMESPACE cltally:: DESTINATION "${package_destination}")
install(DIRECTORY include/cltally TYPE INCLUDE)
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

if(TARGET cltally_cli)
  install(TARGETS cltally_cli)
endif()
if(TARGET cltally_check_plugin)
  install(TARGETS cltally_check_plugin LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/cltally")
endif()

if(TARGET cltally_mpi)
  set_target_properties(cltally_mpi PROPERTIES EXPORT_NAME mpi INTERFACE_LINK_LIBRARIES
    "$<BUILD_INTERFACE:cltally::cltally>;$<INSTALL_INTERFACE:cltally_shared>;MPI::MPI_CXX")
  install(TARGETS cltally_mpi EXPORT cltally-mpi-targets)
  install(EXPORT cltally-mpi-targets NAMESPACE cltally:: DESTINATION "${package_destination}")
  install(DIRECTORY bindings/mpi/include/cltally TYPE INCLUDE)
endif()

write_basic_package_version_file("${PROJECT_BINARY_DIR}/package/cltally-config-version.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(FILES cmake/cltally-config.cmake "${PROJECT_BINARY_DIR}/package/cltally-config-version.cmake"
        DESTINATION "${package_destination}")

file(RELATIVE_PATH pc_includedir "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/cltally.pc.in package/cltally.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/package/cltally.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_VERBATIM_VARIABLES ON)
  set(CPACK_PACKAGE_CONTACT "The cltally project" CACHE STRING "The package's maintainer")
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION libs)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "The C and C++ library, its headers, and the cltally program.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-opencl-dev | opencl-dev")
  if(TARGET cltally_check_plugin)
    string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", oclgrind")
  endif()
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/build(-[^/]*)?/")
  include(CPack)
endif()
