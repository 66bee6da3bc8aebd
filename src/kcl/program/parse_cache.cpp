#include "kcl/program/parse_cache.h"

#include <fmt/core.h>

#include "base/carryover.h"
#include "base/file_system.h"
#include "base/text.h"
#include "kcl/syntax/parser.h"

namespace crosscheck::kcl {

std::shared_ptr<const ast::Module> ParseCache::parse(FileId file, Version version) {
  return modules_.get({file, version}, [&] {
    const auto key = [&] {
      const FileId holder = sources_.outermost({file, 0}).file;
      return Carryover::Key{"syntax " + sources_.name(holder), std::to_string(holder),
                            fmt::format("{} {}", file, to_string(version))};
    };
    return carried<ast::Module>(key, [&] { return parse_module(file, sources_.text(file), version); });
  });
}

const Outline& ParseCache::outline(const std::filesystem::path& path) {
  return outlines_.get(path.native(),
                       [&] { return outline_of(with_unix_line_ends(sources_.files().read_text(path))); });
}

}  // namespace crosscheck::kcl
