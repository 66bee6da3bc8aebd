#include "fuzz/files.h"

#include <cstdlib>
#include <map>
#include <string>

#include "base/files.h"
#include "doc/yaml.h"

namespace crosscheck::fuzz {

doc::Value document_in(std::string_view input, FileId file) try {
  return doc::parse_yaml_document(input, file);
} catch (const Error&) {
  return {};
}

std::shared_ptr<FileSystem> checkout_of(const doc::Value& files) {
  const doc::YamlStyle style{.sort_keys = false, .fold_long_lines = false};
  std::map<fs::path, std::string> texts = {{kTop / ".git/HEAD", ""}};
  for (const auto& [name, content] : files.entries()) {
    const fs::path path = normal_path(kTop / name);
    if (path == kTop || !is_under(path, kTop)) continue;
    if (content.is_string()) {
      texts[path] = content.str();
    } else {
      texts[path] = content.is_list() ? doc::to_yaml_stream(content.items(), style) : doc::to_yaml(content, style);
    }
  }
  auto checkout = std::make_shared<FileSystem>(buffer_store(std::move(texts)));
  checkout->confine();
  checkout->add_checkout(kTop);
  return checkout;
}

void isolate_process() {
  static const TemporaryFolder home;
  // NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment between inputs
  for (const char* name : {"HOME", "PATH", "CROSSCHECK_CACHE_DIR", "DOCKER_CONFIG", "XDG_RUNTIME_DIR"})
    ::setenv(name, home.path().c_str(), 1);
  ::setenv("CROSSCHECK_MIRRORS", "*=off", 1);
  ::setenv("CROSSCHECK_JOBS", "1", 1);
  // NOLINTEND(concurrency-mt-unsafe)
}

}  // namespace crosscheck::fuzz
