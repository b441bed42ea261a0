#include <cstdlib>

#include "op_table/checks.h"

namespace fluxgrad {
namespace {

class CudaOpTable : public OpTableTest {};

TEST_P(CudaOpTable, KernelsMatchTheReference) { expect_kernels_match_reference(op_case, &open_cuda()); }

INSTANTIATE_TEST_SUITE_P(, CudaOpTable, OpTableTest::cases_where([](const NamedCase&) { return true; }),
                         OpTableTest::name_of);

class CudnnOpTable : public OpTableTest {
 protected:
  void SetUp() override { setenv("FLUXGRAD_CUDA_CONV", "cudnn", 1); }
  void TearDown() override { unsetenv("FLUXGRAD_CUDA_CONV"); }
};

TEST_P(CudnnOpTable, ConvolutionsMatchTheReference) { expect_kernels_match_reference(op_case, &open_cuda()); }

INSTANTIATE_TEST_SUITE_P(, CudnnOpTable,
                         OpTableTest::cases_where([](const NamedCase& one) { return one.name.starts_with("conv1d"); }),
                         OpTableTest::name_of);

}  // namespace
}  // namespace fluxgrad
