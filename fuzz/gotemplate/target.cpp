// Go templates: parse, analyse and execute, with Sprig's functions.

#include "fuzz/target.h"

#include <memory>
#include <utility>

#include "doc/json.h"
#include "gotemplate/comparisons.h"
#include "gotemplate/reads.h"
#include "gotemplate/sprig/sprig.h"
#include "gotemplate/template.h"

namespace crosscheck::fuzz {
namespace {

constexpr std::size_t kSmallStepLimit = 10'000;

gotemplate::Options template_options() {
  gotemplate::Functions functions = gotemplate::sprig_functions();
  functions["include"] = {"sa", [](gotemplate::Call& call) { return call.execution.include(call.str(0), call[1]); }};
  return {.functions = std::make_shared<const gotemplate::Functions>(std::move(functions)),
          .max_steps = kSmallStepLimit};
}

}  // namespace

void try_input(std::string_view input) {
  static const gotemplate::Options options = template_options();
  static const doc::Value data = doc::parse_json(
      R"({"s": "héllo you", "n": 3, "f": 1.5, "b": true, "z": null, "l": [1, "a", null], "m": {"k": "v", "m": {}}})");
  try {
    const gotemplate::Template parsed = gotemplate::Template::parse(input, 1, options);
    gotemplate::find_comparisons(parsed);
    for (const gotemplate::Reads::Print& print : gotemplate::find_reads(parsed).prints)
      require(print.origin.offset <= input.size(), "an action lies inside the template");
    const gotemplate::Output output = parsed.execute(data);
    require(output.origin_at(output.text.size() / 2).offset <= input.size(), "output comes from inside the template");
  } catch (const Error& error) {
    require(error.origin && error.origin.offset <= input.size(), "an error lies inside the template");
  }
}

}  // namespace crosscheck::fuzz
