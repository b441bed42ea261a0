add_subdirectory(data)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)

fluxgrad_library(train SOURCES *.cpp PUBLIC fluxgrad_models fluxgrad_data
                 PRIVATE Eigen3::Eigen nlohmann_json::nlohmann_json ZLIB::ZLIB)

add_subdirectory(bench)
add_subdirectory(study)
