fluxgrad_library(op_table SOURCES *.cpp PUBLIC fluxgrad_autograd)
target_compile_options(fluxgrad_op_table PRIVATE -O0)  # it only records, and its many lambdas are slow to optimize
