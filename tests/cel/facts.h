#pragma once

#include <string>
#include <vector>

#include "base/files.h"
#include "base/text.h"
#include "support/program.h"

namespace crosscheck::test {

struct CelFact {
  std::string expression;
  bool fails = false;
};

inline std::vector<CelFact> kubernetes_cel_facts() {
  const std::string text = read_file(source_directory() / "tests/cel/kubernetes_facts.txt");
  std::vector<CelFact> facts;
  for (const std::string_view line : split_lines(text)) {
    const bool fails = line.starts_with("error: ");
    if (!line.starts_with('#')) facts.push_back({std::string(line.substr(fails ? 7 : 0)), fails});
  }
  return facts;
}

}  // namespace crosscheck::test
