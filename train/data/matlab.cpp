#include "train/data/matlab.h"

#include "models/file/file_error.h"

#ifndef FLUXGRAD_MATIO_LIBRARY

fluxgrad::ArrayFile fluxgrad::open_matlab(const std::filesystem::path& path) {
  throw file_error(path,
                   "is a MATLAB file, and this fluxgrad was built without matio: install libmatio-dev and build again");
}

#else

#include <matio.h>

#include <fstream>
#include <memory>

#include "models/file/byte_source.h"
#include "train/data/matio_library.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;

// matio reports some damage only to its log.
thread_local std::string complaint;

void note_complaint(int level, char* message) {  // NOLINT(readability-non-const-parameter)
  if (complaint.empty() && level <= MATIO_LOG_LEVEL_CRITICAL) complaint = message;
}

template <class T>
std::function<double(int64_t)> reader_as(std::shared_ptr<matvar_t> variable) {
  return [variable = std::move(variable)](int64_t index) {
    return static_cast<double>(static_cast<const T*>(variable->data)[index]);
  };
}

bool is_plain(const matvar_t& variable) {
  const matio_classes kind = variable.class_type;
  return variable.isComplex == 0 && kind >= MAT_C_CHAR && kind <= MAT_C_UINT64 && kind != MAT_C_SPARSE;
}

std::function<double(int64_t)> reader_of(const std::shared_ptr<matvar_t>& variable) {
  switch (variable->data_type) {
    case MAT_T_DOUBLE:
      return reader_as<double>(variable);
    case MAT_T_SINGLE:
      return reader_as<float>(variable);
    case MAT_T_INT8:
      return reader_as<int8_t>(variable);
    case MAT_T_INT16:
      return reader_as<int16_t>(variable);
    case MAT_T_INT32:
      return reader_as<int32_t>(variable);
    case MAT_T_INT64:
      return reader_as<int64_t>(variable);
    case MAT_T_UTF8:
    case MAT_T_UINT8:
      return reader_as<uint8_t>(variable);
    case MAT_T_UTF16:
    case MAT_T_UINT16:
      return reader_as<uint16_t>(variable);
    case MAT_T_UINT32:
      return reader_as<uint32_t>(variable);
    case MAT_T_UINT64:
      return reader_as<uint64_t>(variable);
    default:
      return nullptr;
  }
}

// matio reads zeros past the end of a version 5 file, so the sizes of its variables are added up here.
bool is_cut_off(const fs::path& path) {
  constexpr uint64_t kHeaderBytes = 128;
  std::ifstream file(path, std::ios::binary);
  const bool is_little_endian = file.seekg(kHeaderBytes - 2).get() == 'I';
  uint64_t end = kHeaderBytes;
  for (uint32_t tag[2]; file.seekg(end).read(reinterpret_cast<char*>(tag), sizeof(tag));) {
    end += sizeof(tag) + (is_little_endian ? tag[1] : __builtin_bswap32(tag[1]));
  }
  return end > fs::file_size(path);
}

class MatlabFile {
 public:
  explicit MatlabFile(fs::path path) : path_(std::move(path)) {
    FLUXGRAD_MATIO(Mat_LogInitFunc)("fluxgrad", note_complaint);
    complaint.clear();
    mat_t* opened = FLUXGRAD_MATIO(Mat_Open)(path_.c_str(), MAT_ACC_RDONLY);
    require(opened != nullptr);
    file_.reset(opened, FLUXGRAD_MATIO(Mat_Close));
    require(!is_cut_off(path_));
    while (matvar_t* next = FLUXGRAD_MATIO(Mat_VarReadNextInfo)(opened)) {
      const std::shared_ptr<matvar_t> variable(
          next, [file = file_, free = FLUXGRAD_MATIO(Mat_VarFree)](matvar_t* one) { free(one); });

      add(variable);
    }
    require(true);
  }

  const std::vector<std::string>& names() const { return names_; }

  Array open(size_t index) const {
    const std::shared_ptr<matvar_t>& variable = variables_[index];
    if (!is_plain(*variable) && variable->class_type != MAT_C_CELL) return {};
    require(variable->rank >= 2);
    const std::vector<int64_t> shape =
        matrix_shape(path_, names_[index], variable->rank, variable->dims[0], variable->dims[1]);
    if (shape[0] * shape[1] == 0) return {{0}};
    if (variable->class_type == MAT_C_CELL) return texts_of_cells(index, shape[0] * shape[1]);
    return variable->class_type == MAT_C_CHAR ? text_array(path_, names_[index], numbers_of(variable))
                                              : numbers_of(variable);
  }

 private:
  void require(bool is_done) const {
    if (is_done && complaint.empty()) return;
    throw file_error(path_, "is damaged, or not a MATLAB file" + (complaint.empty() ? "" : ": " + excerpt(complaint)));
  }

  void add(const std::shared_ptr<matvar_t>& variable) {
    if (variable->class_type != MAT_C_STRUCT) {
      names_.emplace_back(variable->name != nullptr ? variable->name : "");
      variables_.push_back(variable);
      return;
    }
    if (variable->rank != 2 || variable->dims[0] != 1 || variable->dims[1] != 1) return;
    char* const* fields = FLUXGRAD_MATIO(Mat_VarGetStructFieldnames)(variable.get());
    for (size_t i = 0; i < FLUXGRAD_MATIO(Mat_VarGetNumberOfFields)(variable.get()); ++i) {
      matvar_t* field = FLUXGRAD_MATIO(Mat_VarGetStructFieldByIndex)(variable.get(), i, 0);
      require(field != nullptr && fields != nullptr && fields[i] != nullptr);
      names_.emplace_back(fields[i]);
      variables_.emplace_back(variable, field);
    }
  }

  Array numbers_of(const std::shared_ptr<matvar_t>& variable) const {
    require(FLUXGRAD_MATIO(Mat_VarReadDataAll)(file_.get(), variable.get()) == 0 && variable->data != nullptr);
    std::function<double(int64_t)> reader = reader_of(variable);
    require(reader != nullptr);
    const std::vector<int64_t> shape(variable->dims, variable->dims + 2);
    require(variable->nbytes >= shape[0] * shape[1] * FLUXGRAD_MATIO(Mat_SizeOf)(variable->data_type));
    return column_major_array(shape, std::move(reader));
  }

  Array texts_of_cells(size_t index, int64_t count) const {
    Array texts{{count}};
    texts.read_text = [this, index, next = 0]() mutable {
      matvar_t* cell = FLUXGRAD_MATIO(Mat_VarGetCell)(variables_[index].get(), next++);
      if (cell == nullptr || cell->class_type != MAT_C_CHAR || cell->rank != 2 || cell->dims[0] != 1) {
        throw array_error(path_, names_[index], "has a cell that is not one line of text");
      }
      return text_array(path_, names_[index], numbers_of({variables_[index], cell})).read_text();
    };
    return texts;
  }

  fs::path path_;
  std::shared_ptr<mat_t> file_;
  std::vector<std::string> names_;
  std::vector<std::shared_ptr<matvar_t> > variables_;
};

}  // namespace

ArrayFile open_matlab(const fs::path& path) {
  if (read_up_to(open_file(path), 10) == "MATLAB 7.3") return open_matlab_hdf5(path);
  const auto file = std::make_shared<const MatlabFile>(path);
  return {path, "MATLAB", file->names(), [file](size_t index) { return file->open(index); }};
}

}  // namespace fluxgrad

#endif
