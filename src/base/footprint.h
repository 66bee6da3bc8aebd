#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <tuple>

#include "base/paths.h"

namespace crosscheck {

/// Chooses files by their names.
using NameFilter = bool (*)(const fs::path&);

/// One question that was put to a `FileSystem`.
struct Access {
  enum class Kind : std::uint8_t { kLook, kRead, kList };

  Kind kind = Kind::kRead;
  std::string path;             ///< Absolute.
  NameFilter wanted = nullptr;  ///< For a list of only some files.

  friend bool operator==(const Access&, const Access&) = default;
  friend bool operator<(const Access& a, const Access& b) {
    return std::tuple(a.kind, std::string_view(a.path), reinterpret_cast<std::uintptr_t>(a.wanted)) <
           std::tuple(b.kind, std::string_view(b.path), reinterpret_cast<std::uintptr_t>(b.wanted));
  }
};

/// All that a piece of work asked of the files. Given the same answers, it has the same result.
struct Footprint {
  std::set<Access> accesses;
  /// Those of the remembered results that it used.
  std::set<std::shared_ptr<const Footprint>> parts;
};

/// Those of a footprint and of its parts, at any depth.
std::set<Access> all_accesses(const Footprint& whole);

/// While it lives, gathers the footprint of its thread and of the threads that `parallel_for` starts from there.
/// What it gathers counts towards the recording around it too.
class Recording {
 public:
  /// While it lives, its thread adds to no recording. Whoever walks a footprint that is still open needs one.
  class Pause {
   public:
    Pause();
    ~Pause();
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;

   private:
    Recording* paused_;
  };

  Recording();
  ~Recording();
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;

  std::shared_ptr<const Footprint> footprint() const { return footprint_; }

  /// The innermost of this thread, or null.
  static Recording* current();
  /// For a new thread that works for `recording`, which may be null.
  static void join(Recording* recording);

  /// These do nothing where nothing records.
  static void note(Access::Kind kind, const fs::path& path, NameFilter wanted = nullptr);
  static void note(const std::shared_ptr<const Footprint>& part);

 private:
  Recording* outer_;
  std::mutex mutex_;
  std::shared_ptr<Footprint> footprint_ = std::make_shared<Footprint>();
};

}  // namespace crosscheck

template <>
struct std::hash<crosscheck::Access> {
  std::size_t operator()(const crosscheck::Access& access) const { return std::hash<std::string>()(access.path); }
};
