#include "flux/ignore_rules.h"

#include "support/check.h"

namespace crosscheck::flux {

TEST_CASE("ignore rules leave out what Flux leaves out") {
  const auto is_left_out = [](const char* text) {
    return IgnoreRules(text).leaves_out("a/b/c.yaml", false).value_or(false);
  };
  for (const char* text : {"c.yaml", "*.yaml  \r\n", "b", "b/", "/a", "a/b", "a/**", "**/b/c.yaml", "a/**/c.yaml", "**",
                           "[a-c].yaml", "?.yaml", "!/a\n/*", "/*\n!/b", "*\n![^c].yaml", "*\n!/**"})
    CHECK_MESSAGE(is_left_out(text), std::string(text));
  for (const char* text :
       {"", "#c.yaml", "c.yaml/", "/b", "b/c.yaml", "*.md", "docs/[a-z]*", "[", "a/b**", "/*\n!/a/", "/*\n!/a/b",
        "*\n!*.yaml", "*\n![c].yaml", "*\n!**/b/c.yaml", "/*\n!/a/**", "/*\n!/a/**/*.yaml"})
    CHECK_MESSAGE(!is_left_out(text), std::string(text));
}

}  // namespace crosscheck::flux
