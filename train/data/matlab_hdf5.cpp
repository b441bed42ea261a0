#ifdef FLUXGRAD_MATIO_LIBRARY

#include <hdf5.h>

#include <memory>

#include "models/file/file_error.h"
#include "train/data/matio_library.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;

using Handle = std::shared_ptr<const hid_t>;

class Hdf5File {
 public:
  explicit Hdf5File(fs::path path) : path_(std::move(path)) {
    constexpr unsigned kReadOnly = 0;  // its macro would need HDF5 linked
    FLUXGRAD_MATIO(H5Eset_auto2)(H5E_DEFAULT, nullptr, nullptr);
    add_members(hold(FLUXGRAD_MATIO(H5Fopen)(path_.c_str(), kReadOnly, H5P_DEFAULT)), /*with_structs=*/true);
  }

  const std::vector<std::string>& names() const { return names_; }

  Array open(size_t index) const {
    const hid_t data = *datasets_[index];
    const auto has = [data](const char* attribute) { return FLUXGRAD_MATIO(H5Aexists)(data, attribute) > 0; };
    const Handle type = hold(FLUXGRAD_MATIO(H5Dget_type)(data)), space = hold(FLUXGRAD_MATIO(H5Dget_space)(data));
    const H5T_class_t kind = FLUXGRAD_MATIO(H5Tget_class)(*type);
    if (has("MATLAB_object_decode") || (kind != H5T_INTEGER && kind != H5T_FLOAT)) return {};
    if (has("MATLAB_empty")) return {{0}};
    hsize_t extents[H5S_MAX_RANK] = {1, 1};
    const int rank = FLUXGRAD_MATIO(H5Sget_simple_extent_dims)(*space, extents, nullptr);
    require(rank >= 0);
    const std::vector<int64_t> shape = matrix_shape(path_, names_[index], rank, extents[1], extents[0]);

    const auto values = std::make_shared<std::vector<double>>(shape[0] * shape[1]);
    const hid_t as_double = *FLUXGRAD_MATIO(H5T_NATIVE_DOUBLE_g);
    require(FLUXGRAD_MATIO(H5Dread)(data, as_double, H5S_ALL, H5S_ALL, H5P_DEFAULT, values->data()) >= 0);
    Array array = column_major_array(shape, [values](int64_t at) { return (*values)[at]; });
    const bool is_text = has("MATLAB_int_decode") && FLUXGRAD_MATIO(H5Tget_size)(*type) > 1;
    return is_text ? text_array(path_, names_[index], std::move(array)) : array;
  }

 private:
  void require(bool is_done) const {
    if (!is_done) throw file_error(path_, "is damaged, or not a MATLAB file");
  }

  Handle hold(hid_t id) const {
    require(id >= 0);
    return {new hid_t(id), [release = FLUXGRAD_MATIO(H5Idec_ref)](const hid_t* held) {
              release(*held);
              delete held;
            }};
  }

  void add_members(const Handle& group, bool with_structs) {
    H5G_info_t info;
    require(FLUXGRAD_MATIO(H5Gget_info)(*group, &info) >= 0);
    for (hsize_t i = 0; i < info.nlinks; ++i) {
      char name[256];
      require(FLUXGRAD_MATIO(H5Lget_name_by_idx)(*group, ".", H5_INDEX_NAME, H5_ITER_INC, i, name, sizeof(name),
                                                 H5P_DEFAULT) >= 0);
      if (name[0] == '#') continue;  // MATLAB's own stores
      const Handle member = hold(FLUXGRAD_MATIO(H5Oopen)(*group, name, H5P_DEFAULT));
      const H5I_type_t kind = FLUXGRAD_MATIO(H5Iget_type)(*member);
      if (kind == H5I_GROUP && with_structs) add_members(member, /*with_structs=*/false);
      if (kind != H5I_DATASET) continue;
      names_.emplace_back(name);
      datasets_.push_back(member);
    }
  }

  fs::path path_;
  std::vector<std::string> names_;
  std::vector<Handle> datasets_;  // which keep the file open
};

}  // namespace

ArrayFile open_matlab_hdf5(const fs::path& path) {
  const auto file = std::make_shared<const Hdf5File>(path);
  return {path, "MATLAB 7.3", file->names(), [file](size_t index) { return file->open(index); }};
}

}  // namespace fluxgrad

#endif
