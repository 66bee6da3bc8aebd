#include "base/error.h"
#include "doc/json.h"
#include "kcl/output/numbers.h"
#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/support/readers.h"

namespace crosscheck::kcl::stdlib {
namespace {

Value decoded_json(const Call& call, const doc::Value& json, int depth) {
  if (json.is_null()) return Value::none();
  if (json.is_bool()) return Value::boolean(json.as_bool());
  if (json.is_int()) return Value::integer(json.as_int());
  if (json.is_float()) return Value::floating(reread_float(json.as_double()));
  if (json.is_string()) return call.string(json.str());
  if (depth >= kMaxDecodedDepth) fail("recursion limit exceeded");
  if (json.is_list()) {
    ListBuilder list(call, json.size());
    for (const doc::Value& item : json.items()) list.add(decoded_json(call, item, depth + 1));
    return list.value();
  }
  Dict* dict = Dict::make(call.heap, json.size());
  for (const auto& [key, item] : json.entries()) {
    dict->append(call.heap, Entry{call.heap.copy(key), decoded_json(call, item, depth + 1).at(call.origin), call.origin,
                                  EntryOp::kUnion});
  }
  return Value::dict(dict);
}

}  // namespace

Value read_json(const Call& call, std::string_view text) {
  // The parsed document lives outside the heap, and has up to one value for each two bytes.
  call.heap.require(text.size() / 2, sizeof(doc::Value));
  call.runtime.spend(text.size() / kBytesDecodedPerStep);
  try {
    return decoded_json(call, doc::parse_json(text), 0);
  } catch (const Error& error) {
    fail(error.what());
  }
}

}  // namespace crosscheck::kcl::stdlib
