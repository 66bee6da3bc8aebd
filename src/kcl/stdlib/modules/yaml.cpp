#include <array>

#include "kcl/output/plan.h"
#include "kcl/output/writers.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/support/readers.h"
#include "kcl/stdlib/support/sandbox.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

/// The options start at the position `first`.
std::string encoded_yaml(const Call& call, Value value, std::size_t first) {
  return write_yaml(for_output(call, value), {.sort_keys = flag_argument(call, first, "sort_keys"),
                                              .drop_private = flag_argument(call, first + 1, "ignore_private"),
                                              .drop_none = flag_argument(call, first + 2, "ignore_none"),
                                              .reread_floats = true});
}

std::string encoded_yaml_stream(const Call& call, std::size_t first) {
  std::string text;
  for (const Slot& slot : list_argument(call, 0, "data")) {
    text += (text.empty() ? "" : "\n---\n") + encoded_yaml(call, slot.value, first);
    check_output_size(text.size());
  }
  return text;
}

Value yaml_dump(Call& call, const std::string& text) {
  write_program_file(call, text_argument(call, 1, "filename"), text);
  return {};
}

Value yaml_decode(Call& call) {
  const List& documents = read_yaml(call, text_argument(call, 0, "value"), true).as_list();
  if (documents.size() > 1) fail("the YAML has more than one document; use yaml.decode_all");
  return documents[0];
}

Value yaml_validate(Call& call) {
  const std::string_view text = text_argument(call, 0, "value");
  try {
    read_yaml(call, text, false);
  } catch (const RuntimeError&) {
    return Value::boolean(false);
  }
  return Value::boolean(true);
}

constexpr auto kYamlModule = std::to_array<LibraryEntry>({
    {{"encode", [](Call& c) { return c.string(encoded_yaml(c, required(c, 0, "data"), 1)); }},
     "(data: any, sort_keys?: bool, ignore_private?: bool, ignore_none?: bool) -> str"},
    {{"encode_all", [](Call& c) { return c.string(encoded_yaml_stream(c, 1)); }},
     "(data: [any], sort_keys?: bool, ignore_private?: bool, ignore_none?: bool) -> str"},
    {{"decode", yaml_decode}, "(value: str) -> any"},
    {{"decode_all", [](Call& c) { return read_yaml(c, text_argument(c, 0, "value"), false); }},
     "(value: str) -> [any]"},
    {{"dump_to_file", [](Call& c) { return yaml_dump(c, encoded_yaml(c, required(c, 0, "data"), 2)); }},
     "(data: any, filename: str, sort_keys?: bool, ignore_private?: bool, ignore_none?: bool) -> str"},
    {{"dump_all_to_file", [](Call& c) { return yaml_dump(c, encoded_yaml_stream(c, 2)); }},
     "(data: [any], filename: str, sort_keys?: bool, ignore_private?: bool, ignore_none?: bool) -> str"},
    {{"validate", yaml_validate}, "(value: str) -> bool"},
});

}  // namespace

Table yaml_module() { return kYamlModule; }

}  // namespace crosscheck::kcl::stdlib
