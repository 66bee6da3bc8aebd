#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace crosscheck::flux {

/// The lines of a `.sourceignore` or of a source's `ignore`, as Flux reads them. That is nearly as git does, but a file
/// can be taken back from a folder that is left out.
class IgnoreRules {
 public:
  explicit IgnoreRules(std::string_view text = {});

  bool empty() const { return rules_.empty(); }

  /// Whether the last rule that fits leaves the path out; nothing if none fits. The path starts at the rules' folder.
  std::optional<bool> leaves_out(std::string_view path, bool is_folder) const;

 private:
  struct Rule {
    std::vector<std::string> segments;
    bool is_for_folders = false;
    bool includes = false;

    bool fits(const std::vector<std::string_view>& names, bool is_folder) const;
  };

  std::vector<Rule> rules_;
};

}  // namespace crosscheck::flux
