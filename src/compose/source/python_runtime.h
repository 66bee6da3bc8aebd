#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "base/once_cache.h"
#include "compose/render.h"
#include "compose/source/python_project.h"
#include "compose/source/source_tree.h"
#include "net/sandbox.h"

namespace crosscheck::compose {

/// A Python of the user's.
struct Interpreter {
  std::string version;
  /// Wheels for one fit any other with the same.
  std::string binary_interface;
  /// Outside any virtual environment, and with no link.
  std::filesystem::path program;
  std::filesystem::path prefix;
  /// The one that has pip, if either does.
  std::filesystem::path program_for_pip;
};

/// Safe to share between threads.
class Interpreters {
 public:
  /// The first on the PATH that is one of these versions: that of functions' images, `python3`, and then from the
  /// newest down. Null if there is none.
  const Interpreter* find(std::string_view versions) const;

 private:
  OnceCache<std::optional<Interpreter>> by_release_;
};

/// Installs the program's requirements unless the cache has them. `trees` are its folders. Throws `Error`.
net::Confined prepare_python(const PythonProgram& program, const std::vector<const SourceTree*>& trees,
                             const Interpreter& python, const RendererOptions& options);

/// Its requirements, as one text.
std::string requirements_key(const PythonProgram& program);

}  // namespace crosscheck::compose
