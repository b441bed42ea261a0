add_subdirectory(file)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)

fluxgrad_library(models SOURCES *.cpp baselines/*.cpp export/*.cpp PUBLIC fluxgrad_nn fluxgrad_physics fluxgrad_file
                 PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json)

include(export/sources.cmake)

set(builtin ${CMAKE_CURRENT_SOURCE_DIR}/builtin.safetensors)
file(SHA1 ${builtin} digest)  # in the command, so that a compiler cache sees a new model too
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${builtin})
set_source_files_properties(builtin.cpp PROPERTIES COMPILE_DEFINITIONS
                            "FLUXGRAD_BUILTIN_FILE=\"${builtin}\";FLUXGRAD_BUILTIN_DIGEST=${digest}")
