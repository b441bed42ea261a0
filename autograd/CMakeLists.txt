fluxgrad_library(autograd SOURCES *.cpp ops/*.cpp PUBLIC fluxgrad_tensor)
add_subdirectory(table)
