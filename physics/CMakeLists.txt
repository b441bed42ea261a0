# KissFFT's C++ template is header-only, and unlike its packaged library it works in double precision.
find_path(KISSFFT_INCLUDE_DIR kissfft/kissfft.hh REQUIRED)

fluxgrad_library(physics SOURCES *.cpp PUBLIC fluxgrad_tensor)
target_include_directories(fluxgrad_physics SYSTEM PRIVATE ${KISSFFT_INCLUDE_DIR})

add_subdirectory(capture)
