#include "gotemplate/rendering.h"

#include "doc/json.h"
#include "gotemplate/sprig/sprig.h"

namespace crosscheck::test {

gotemplate::Options sprig_options() {
  static const auto functions = [] {
    gotemplate::Functions all = gotemplate::sprig_functions();
    all["include"] = {"sa", [](gotemplate::Call& call) { return call.execution.include(call.str(0), call[1]); }};
    return std::make_shared<const gotemplate::Functions>(std::move(all));
  }();
  return {.functions = functions};
}

std::string rendered(std::string_view text, const gotemplate::Options& options) {
  const doc::Value data = doc::parse_json(
      R"({"s": "hello", "n": 3, "f": 1.5, "b": true, "null": null, "l": [1, "a", null], "m": {"k": "v", "in": {"x": 1}}})");
  try {
    return gotemplate::Template::parse(text, 0, options).execute(data).text;
  } catch (const Error& error) {
    return std::string("error: ") + error.what();
  }
}

}  // namespace crosscheck::test
