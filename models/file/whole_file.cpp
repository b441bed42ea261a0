#include "models/file/whole_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <optional>
#include <utility>

#include "models/file/byte_source.h"
#include "models/file/file_error.h"

namespace fluxgrad {
namespace {

namespace fs = std::filesystem;

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

 private:
  int number_;
};

// Where the bytes for a path go.
struct Target {
  fs::path file;                    // with links followed; it need not exist
  fs::file_status status;           // of `file`
  std::optional<int> inherited_as;  // the open descriptor that a name such as /dev/stdout stands for

  bool is_replaced() const { return !inherited_as && (!fs::exists(status) || fs::is_regular_file(status)); }
};

fs::path folder_of(const fs::path& file) { return file.has_parent_path() ? file.parent_path() : "."; }

Target follow_links(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (!fs::status_known(status)) throw file_error(path, "cannot write: " + error.message());  // as for a loop of links
  fs::path file = path;
  for (; fs::is_symlink(file, error); file = folder_of(file) / fs::read_symlink(file)) {
    if (fs::equivalent(folder_of(file), "/dev/fd", error)) return {file, status, std::stoi(file.filename())};
  }
  return {file, status, std::nullopt};
}

Target writable_target(const fs::path& path) {
  Target target = follow_links(path);
  if (target.inherited_as) return target;
  if (path.empty()) throw file_error(path, "cannot write: the name is empty");
  if (fs::is_directory(target.status) || !path.has_filename()) throw file_error(path, "cannot write: it is a folder");
  if (fs::exists(target.status) && access(target.file.c_str(), W_OK) != 0) throw errno_error(path, "write");
  if (target.is_replaced() && access((folder_of(target.file) / ".").c_str(), W_OK) != 0) {
    throw errno_error(path, "write in its folder");
  }
  return target;
}

bool write_all(const Descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.number(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) bytes.remove_prefix(written);
  }
  return true;
}

Descriptor open_directly(const fs::path& path, const Target& target) {
  // Opening /dev/stdout anew would lose its position in a file that the shell redirected it to.
  Descriptor file(target.inherited_as ? dup(*target.inherited_as) : open(path.c_str(), O_WRONLY | O_CLOEXEC));
  if (!file.is_open()) throw errno_error(path, "write");
  return file;
}

bool is_named(const Descriptor& file, const fs::path& name) {
  struct stat opened = {};
  struct stat named = {};
  return fstat(file.number(), &opened) == 0 && lstat(name.c_str(), &named) == 0 && opened.st_ino == named.st_ino;
}

// A target's temporary always has the same name, so what a killed process left is reused. A lock makes writers take
// turns; the one that waited finds the file renamed, and starts again.
Descriptor lock_temporary(const fs::path& path, const fs::path& temporary) {
  for (;;) {
    Descriptor file(open(temporary.c_str(), O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666));
    if (!file.is_open()) throw errno_error(path, "write");
    if (flock(file.number(), LOCK_EX) != 0 && errno == EINTR) continue;  // a file system without locks is still usable
    if (is_named(file, temporary)) return file;
  }
}

// Writes beside the target, and renames.
class Replacement : public PendingFile {
 public:
  Replacement(fs::path path, Target target)
      : path_(std::move(path)),
        target_(std::move(target)),
        temporary_(folder_of(target_.file) /
                   ("." + target_.file.filename().string().substr(0, kLongestStem) + ".partial")),
        file_(lock_temporary(path_, temporary_)) {
    // Unchecked, as is the folder's fsync: some file systems have neither permissions nor that.
    if (fs::exists(target_.status)) fchmod(file_.number(), static_cast<mode_t>(target_.status.permissions()));
    require(ftruncate(file_.number(), 0) == 0);
  }
  ~Replacement() override {
    if (!is_committed_) unlink(temporary_.c_str());
  }

  void append(std::string_view bytes) override { require(write_all(file_, bytes)); }

  void commit() override {
    require(fsync(file_.number()) == 0 && rename(temporary_.c_str(), target_.file.c_str()) == 0);
    is_committed_ = true;
    const Descriptor folder(open(folder_of(target_.file).c_str(), O_RDONLY | O_CLOEXEC));
    if (folder.number() >= 0) fsync(folder.number());
  }

 private:
  static constexpr size_t kLongestStem = 200;  // leaves room for the suffix in a name of 255 bytes

  void require(bool is_done) const {
    if (!is_done) throw errno_error(path_, "write");
  }

  fs::path path_;
  Target target_;
  fs::path temporary_;
  Descriptor file_;
  bool is_committed_ = false;
};

// What has gone into a pipe cannot be taken back, so it is held: the last of it in memory, and the rest in a file.
class HeldOutput : public PendingFile {
 public:
  HeldOutput(fs::path path, Target target) : path_(std::move(path)), target_(std::move(target)) {}

  void append(std::string_view bytes) override {
    if (held_.size() >= kBlockBytes) {
      if (!spilled_) spilled_.reset(std::tmpfile());
      if (!spilled_ || !write_all(Descriptor(dup(fileno(spilled_.get()))), held_))
        throw errno_error(path_, "hold it in a temporary file");
      held_.clear();
    }
    held_ += bytes;
  }

  void commit() override {
    const Descriptor file = open_directly(path_, target_);
    std::string block(spilled_ ? kBlockBytes : 0, 0);
    for (off_t done = 0; spilled_;) {
      const ssize_t size = pread(fileno(spilled_.get()), block.data(), block.size(), done);
      if (size == 0) break;
      if (size < 0 || !write_all(file, std::string_view(block).substr(0, size))) throw errno_error(path_, "write");
      done += size;
    }
    if (!write_all(file, held_)) throw errno_error(path_, "write");
  }

 private:
  static constexpr size_t kBlockBytes = 1 << 18;

  fs::path path_;
  Target target_;
  std::string held_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> spilled_{nullptr, std::fclose};
};

}  // namespace

std::string read_file(const fs::path& path) { return read_up_to(open_file(path), SIZE_MAX); }

std::unique_ptr<PendingFile> begin_file(const fs::path& path) {
  Target target = writable_target(path);
  if (target.is_replaced()) return std::make_unique<Replacement>(path, std::move(target));
  return std::make_unique<HeldOutput>(path, std::move(target));
}

std::unique_ptr<PendingFile> begin_standard_output() {
  return std::make_unique<HeldOutput>("standard output", Target{.inherited_as = STDOUT_FILENO});
}

void write_file_atomically(const fs::path& path, std::string_view bytes) {
  const std::unique_ptr<PendingFile> file = begin_file(path);
  file->append(bytes);
  file->commit();
}

void require_writable(const fs::path& path) { writable_target(path); }

}  // namespace fluxgrad
