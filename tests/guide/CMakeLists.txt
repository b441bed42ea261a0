# Builds and runs the code of docs/guide/, and checks its pages against the code.
set(guide ${PROJECT_SOURCE_DIR}/docs/guide)

foreach(program autodiff new_model)
  add_executable(guide_${program} ${guide}/${program}.cpp)
  add_test(NAME guide_${program} COMMAND guide_${program})
endforeach()
target_link_libraries(guide_autodiff PRIVATE fluxgrad_autograd)
target_link_libraries(guide_new_model PRIVATE fluxgrad_train)

fluxgrad_test_program(guide_pages pages_test.cpp fluxgrad_train)
target_compile_definitions(guide_pages PRIVATE FLUXGRAD_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
                                               FLUXGRAD_GUIDE_AUTODIFF="$<TARGET_FILE:guide_autodiff>")
add_dependencies(guide_pages fluxgrad guide_autodiff)
add_test(NAME guide_pages COMMAND guide_pages --gtest_brief=1)

# The new op's files are compiled as they would be in their places, beside an engine that knows nothing of them.
set(op ${guide}/new_op)
find_package(hwy REQUIRED)

file(GLOB_RECURSE op_sources CONFIGURE_DEPENDS ${op}/*.cpp)
add_library(guide_op OBJECT ${op_sources})
target_include_directories(guide_op PUBLIC ${op})
target_compile_definitions(guide_op PRIVATE $<TARGET_PROPERTY:fluxgrad_tensor,COMPILE_DEFINITIONS>)
target_link_libraries(guide_op PRIVATE fluxgrad_autograd hwy::hwy)

set_source_files_properties(${op}/tensor/cuda/rms_norm.cu PROPERTIES LANGUAGE CXX)
add_library(guide_op_emulated MODULE ${op}/tensor/cuda/rms_norm.cu $<TARGET_OBJECTS:fluxgrad_cuda_emulated>)
target_include_directories(guide_op_emulated PRIVATE ${op} ${PROJECT_SOURCE_DIR})
target_link_libraries(guide_op_emulated PRIVATE cuda_emulator)
set_target_properties(guide_op_emulated PROPERTIES CXX_VISIBILITY_PRESET hidden)

fluxgrad_test_program(guide_new_op ${PROJECT_SOURCE_DIR}/tests/*/op_table_test.cpp guide_op op_table)
target_sources(guide_new_op PRIVATE new_op_cases.cpp)
add_dependencies(guide_new_op guide_op_emulated)
add_test(NAME guide_new_op COMMAND guide_new_op --gtest_filter=-*Cudnn*)  # it has no convolution
set_tests_properties(guide_new_op PROPERTIES ENVIRONMENT FLUXGRAD_CUDA_PLUGIN=$<TARGET_FILE:guide_op_emulated>)

# A command, since one folder cannot give a file two languages.
if(TARGET fluxgrad_cuda)
  add_custom_command(
    OUTPUT rms_norm.o
    COMMAND ${CMAKE_CUDA_COMPILER} -std=c++20 --expt-relaxed-constexpr --Werror=all-warnings -I${op}
            -I${PROJECT_SOURCE_DIR} -MD -MF rms_norm.d -c ${op}/tensor/cuda/rms_norm.cu -o rms_norm.o
    DEPENDS ${op}/tensor/cuda/rms_norm.cu
    DEPFILE rms_norm.d)
  add_custom_target(guide_op_nvcc ALL DEPENDS rms_norm.o)
endif()
