#include "cli/trust.h"

#include "base/files.h"
#include "base/text.h"

namespace crosscheck::cli {

Declared::Declared(Command& command) : is_trusted_(command.is_trusted()) {
  command.declare(options_);
  if (is_trusted_) return;
  options_.add("--allow-read", &allowed_,
               "A file or folder outside the checkout that the repository may refer to; repeatable");
}

void Declared::confine(FileSystem& files) const {
  if (is_trusted_) return;
  files.confine();
  for (const std::string& path : allowed_) files.allow(path);
  const std::string listed = environment_variable("CROSSCHECK_ALLOW_READ");
  for (const std::string_view path : split(listed, ':')) {
    if (!path.empty()) files.allow(path);
  }
  for (const Options::Option& option : options_.all()) {
    for (const std::string& path : option.is_path ? option.values() : std::vector<std::string>()) files.admit(path);
  }
}

void declare_function_consent(Options& options, bool& is_allowed) {
  is_allowed = environment_variable("CROSSCHECK_ALLOW_FUNCTIONS") == "1";
  options.add("--allow-functions", &is_allowed,
              "Run functions that are not built in, from their images or their source, in a sandbox");
}

}  // namespace crosscheck::cli
