# The CUDA plug-in. The program never links it, so it starts at once where there is no GPU.
option(FLUXGRAD_CUDA "Build the CUDA plug-in if the toolkit and cuDNN are found" ON)
set(CMAKE_CUDA_ARCHITECTURES "75-real;80-real;86-real;89-real;90" CACHE STRING "GPUs to build for; the last also as PTX")

include(CheckLanguage)
if(FLUXGRAD_CUDA AND NOT FLUXGRAD_SANITIZE)
  check_language(CUDA)
endif()
if(NOT FLUXGRAD_CUDA OR NOT CMAKE_CUDA_COMPILER)
  return()
endif()

enable_language(CUDA)
# CMake 3.25 does not know this flag of nvcc.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
find_package(CUDAToolkit 12)
find_library(CUDNN_LIBRARY cudnn HINTS ${CUDAToolkit_LIBRARY_DIR})
find_path(CUDNN_INCLUDE_DIR cudnn.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
if(NOT CUDAToolkit_FOUND OR NOT CUDNN_LIBRARY OR NOT CUDNN_INCLUDE_DIR)
  message(STATUS "Leaving out the CUDA plug-in: it needs CUDA 12 or later, and cuDNN")
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS *.cu)
add_library(fluxgrad_cuda MODULE ${sources})
target_include_directories(fluxgrad_cuda PRIVATE $<TARGET_PROPERTY:fluxgrad_tensor,INTERFACE_INCLUDE_DIRECTORIES>)
target_include_directories(fluxgrad_cuda SYSTEM PRIVATE ${CUDNN_INCLUDE_DIR})
target_link_libraries(fluxgrad_cuda PRIVATE CUDA::cublas CUDA::cufft ${CUDNN_LIBRARY} ${CMAKE_DL_LIBS})  # NVTX opens a profiler
set_target_properties(fluxgrad_cuda PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                               CUDA_VISIBILITY_PRESET hidden)
# The kernels' argument structs are constexpr, and so callable on the device.
target_compile_options(fluxgrad_cuda PRIVATE --expt-relaxed-constexpr -Xptxas=--warn-on-spills)
if(FLUXGRAD_WERROR)
  target_compile_options(fluxgrad_cuda PRIVATE --Werror=all-warnings)
endif()
