#pragma once

#include <nanobind/nanobind.h>

#include <optional>
#include <vector>

#include "physics/rows_view.h"

namespace fluxgrad::python {

namespace nb = nanobind;

// An argument as numbers of type T. An array that has them, with each row dense, is read where it lies. It goes by the
// buffer protocol, since nanobind's own arrays would cost a tenth of a one-row call. It needs the GIL to come and go.
template <class T>
class Numbers {
 public:
  // None is absent.
  Numbers(nb::handle given, const char* name);
  ~Numbers() { PyBuffer_Release(&buffer_); }
  Numbers(const Numbers&) = delete;
  Numbers& operator=(const Numbers&) = delete;

  explicit operator bool() const { return data_ != nullptr; }
  const T* data() const { return data_; }
  const char* name() const { return name_; }
  int axes() const { return buffer_.ndim; }
  int64_t size(int axis) const { return buffer_.shape[axis]; }
  int64_t row_stride() const { return buffer_.strides[0] / static_cast<int64_t>(sizeof(T)); }

 private:
  bool read_in_place(nb::handle given);

  const char* name_;
  Py_buffer buffer_{};
  T scalar_ = 0;
  const T* data_ = nullptr;
};

// The arguments that make rows, broadcast against each other.
class RowArguments {
 public:
  RowArguments(nb::handle b, nb::handle freq, nb::handle temp, nb::handle h_dc, nb::handle h);

  const RowsView& view() const { return view_; }
  // One waveform and plain numbers, so that the results have no axis of rows.
  bool is_one_row() const { return is_one_row_; }
  std::vector<int64_t> shape() const { return is_one_row_ ? std::vector<int64_t>() : std::vector{view_.rows}; }
  std::vector<int64_t> waveform_shape() const {
    return is_one_row_ ? std::vector{view_.points} : std::vector{view_.rows, view_.points};
  }

 private:
  int64_t stride_of(int64_t rows, int64_t stride, const char* name);
  Strided<float> waveforms(const Numbers<float>& given);
  Strided<double> column(const Numbers<double>& given);

  Numbers<float> b_, h_;
  Numbers<double> freq_, temp_, h_dc_;
  RowsView view_{.rows = 1};
  bool is_one_row_ = true;
};

// A new NumPy array, whose elements `data` then points to.
template <class T>
nb::object new_array(const std::vector<int64_t>& shape, T*& data);

}  // namespace fluxgrad::python
