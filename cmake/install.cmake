# What `cmake --install`, CPack and pip deliver. tensor/plugin_path.cpp knows where the plug-ins go.
set(plugins "")
foreach(plugin fluxgrad_cuda fluxgrad_mpi fluxgrad_onednn)
  if(TARGET ${plugin})
    list(APPEND plugins ${plugin})
    set_target_properties(${plugin} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)  # toolkits lie in folders of their own
  endif()
endforeach()

if(SKBUILD)
  # The command is the program itself, with no Python to start.
  install(TARGETS fluxgrad_python DESTINATION fluxgrad)
  install(TARGETS fluxgrad DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(TARGETS ${plugins} DESTINATION ${SKBUILD_DATA_DIR}/lib/fluxgrad)
  return()
endif()

get_property(libraries GLOBAL PROPERTY FLUXGRAD_LIBRARIES)
install(TARGETS fluxgrad DESTINATION bin)
install(TARGETS ${plugins} DESTINATION lib/fluxgrad)
install(TARGETS fluxgrad_c EXPORT fluxgrad-c DESTINATION lib)
install(TARGETS ${libraries} EXPORT fluxgrad-cxx DESTINATION lib/fluxgrad)
install(FILES bindings/c/fluxgrad.h DESTINATION include)
install(DIRECTORY tensor autograd nn physics models train DESTINATION include/fluxgrad
        FILES_MATCHING PATTERN *.h PATTERN *.inc
        PATTERN cuda EXCLUDE PATTERN templates EXCLUDE PATTERN *-inl.h EXCLUDE PATTERN matio_library.h EXCLUDE)
install(DIRECTORY bindings/octave bindings/examples DESTINATION share/fluxgrad PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs DESTINATION share/doc/fluxgrad)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/fluxgrad)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(fluxgrad-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/fluxgrad-config.cmake ${PROJECT_BINARY_DIR}/fluxgrad-config-version.cmake
        DESTINATION lib/cmake/fluxgrad)
foreach(targets fluxgrad-c fluxgrad-cxx)
  install(EXPORT ${targets} NAMESPACE fluxgrad:: DESTINATION lib/cmake/fluxgrad)
endforeach()

set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_PACKAGE_FILE_NAME fluxgrad-${PROJECT_VERSION}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The fluxgrad project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Core loss of magnetic materials")
set(CPACK_PACKAGE_DESCRIPTION "The fluxgrad program, with its libraries for C, C++ and MATLAB or Octave.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
# For .mat files, and for linking the C++ libraries.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libmatio-dev, libexpat1-dev, libfmt-dev, libhwy-dev, libzip-dev, zlib1g-dev")
set(CPACK_FLUXGRAD_BUILD ${PROJECT_BINARY_DIR})
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/deb_depends.cmake)
include(CPack)
