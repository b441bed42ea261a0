#include "autograd/ops/recurrent.h"

#include "autograd/ops/checks.h"
#include "autograd/ops/matmul.h"
#include "autograd/ops/views.h"
#include "tensor/kernels/recurrent.h"

namespace fluxgrad {
namespace {

// What each step saw of the one before it.
Var previous_outputs(Var h, bool reverse) {
  const Var zeros = full(with_size(h.shape(), 1, 1), 0);
  if (h.size(1) == 1) return zeros;
  const Var seen = slice(h, 1, reverse ? 1 : 0, h.size(1) - 1);
  return concat(reverse ? Vars{seen, zeros} : Vars{zeros, seen}, 1);
}

Var recurrence(const std::string& name, kernels::Cell cell, Var drive, Var weight, bool reverse) {
  const int64_t fed_back = fed_back_sums(cell);
  require(drive.rank() == 3 && weight.rank() == 2 && weight.size(0) == fed_back * weight.size(1) &&
              drive.size(2) == 4 * weight.size(1),
          name, "needs a drive [rows, length, 4 width] and a weight [" + std::to_string(fed_back) + " width, width]",
          {drive, weight});
  const kernels::RecurrenceSizes sizes{cell, drive.size(0), drive.size(1), weight.size(1), reverse};
  const Shape shape = with_size(drive.shape(), 2, sizes.width);
  const auto work_with = [=](kernels::Work one_cell) {
    return (kernels::Work{2 * sizes.weight_rows()} + one_cell) * element_count(shape);
  };
  weight = contiguous(weight);

  const auto kernel = [=]<class T>(Call<T> call) {
    call.launch(
        kernels::Recurrence<T>{sizes, call.in(0), call.in(1), call.out(0), call.out(1), call.out(2), call.scratch()});
  };
  const auto backward_kernel = [=]<class T>(Call<T> call) {
    call.launch(kernels::RecurrenceBackward<T>{sizes, call.in(0), call.in(1), call.in(2), call.in(3), call.out(),
                                               call.scratch()});
  };
  const auto gradient = [=](const Backward& back) {
    const Var drive_grad = record({.name = name + "_backward",
                                   .inputs = {weight, back.outputs[1], back.outputs[2], contiguous(back.grad)},
                                   .results = {drive.shape()},
                                   .scratch = recurrence_scratch_size(sizes),
                                   .work = work_with(backward_work_of(cell)),
                                   .kernel = backward_kernel});
    const Var fed_back_grad = slice(as_rows(drive_grad), 1, 0, sizes.weight_rows());
    return Vars{drive_grad, matmul(transpose(fed_back_grad), as_rows(previous_outputs(back.outputs[0], reverse)))};
  };
  return record({.name = name,
                 .inputs = {contiguous(drive), weight},
                 .results = {shape},
                 .saved = {drive.shape(), shape},
                 .scratch = recurrence_scratch_size(sizes),
                 .work = work_with(forward_work_of(cell)),
                 .kernel = kernel,
                 .gradient = gradient});
}

}  // namespace

Var lstm(Var drive, Var weight, bool reverse) {
  return recurrence("lstm", kernels::Cell::lstm, drive, weight, reverse);
}

Var gru(Var drive, Var weight, bool reverse) { return recurrence("gru", kernels::Cell::gru, drive, weight, reverse); }

}  // namespace fluxgrad
