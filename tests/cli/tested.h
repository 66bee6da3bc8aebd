#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "support/platform.h"
#include "support/program.h"

namespace crosscheck::test {

inline constexpr const char* kQueue = "apis/queue/composition.yaml";
inline constexpr const char* kSite = "apis/site/composition.yaml";
inline constexpr const char* kVolume = "apis/volume/composition.yaml";

/// A private copy of `examples/testing`.
class Tested : public Platform {
 public:
  Tested() {
    for (const auto& entry : fs::directory_iterator(path())) fs::remove_all(entry.path());
    fs::copy(source_directory() / "examples/testing", path(), fs::copy_options::recursive);
  }

  doc::Value tested(std::vector<std::string> arguments = {}) const {
    arguments.insert(arguments.begin(), "test");
    return report(arguments);
  }

  /// The statuses of the tests in one file, joined by spaces.
  std::string statuses(const std::string& file, std::vector<std::string> flags = {}) const {
    flags.push_back(file);
    const doc::Value result = tested(flags);
    std::vector<std::string> all;
    for (const doc::Value& target : result["targets"].items()) all.push_back(target["status"].str());
    return join(all, " ");
  }

  /// The first finding of a test of the example Queue, whose other keys are `rest`; null if it passes.
  doc::Value finding_of(const std::string& rest) const {
    write("tests/one.yaml",
          "apiVersion: test.crosscheck/v1\nkind: Tests\ntests:\n- {name: one, xr: ../examples/queue.yaml, " + rest +
              "}\n");
    return tested({"tests/one.yaml"})["findings"].at(0);
  }
};

}  // namespace crosscheck::test
