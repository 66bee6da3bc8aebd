#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "doc/read_path.h"
#include "gotemplate/template.h"

/// Which parts of its data a template reads, found without running it, and so in every branch.
namespace crosscheck::gotemplate {

/// Functions that give a part of their first argument. An empty key stands for the second argument.
using Accessors = std::map<std::string_view, std::vector<std::string_view>>;

struct Reads {
  /// An action that writes output.
  struct Print {
    Origin origin;
    /// The parts of the data that the text may be made from.
    std::vector<doc::ReadPath> sources;
  };
  /// A part of the data that is the last argument of a call.
  struct Argument {
    std::string function;
    Origin origin;
    doc::ReadPath path;
  };

  /// Through variables, `with`, `range`, `index`, `dig`, `default`, dictionaries and named templates. What cannot be
  /// followed with certainty is left out, and so is what the template itself may have put into the data.
  std::vector<doc::ReadPath> paths;
  std::vector<Print> prints;
  std::vector<Argument> arguments;
  /// By `eq` and `ne`, but for texts that the template may itself put in place of a part.
  std::vector<doc::Comparison> comparisons;
};

struct ReadOptions {
  Accessors accessors;
  /// The function whose arguments are wanted. It must allow for absent ones.
  std::string_view watched;
  /// Maps each origin in the result.
  std::function<Origin(Origin)> locate = [](Origin origin) { return origin; };
};

Reads find_reads(const Template& parsed, const ReadOptions& options = {});

}  // namespace crosscheck::gotemplate
