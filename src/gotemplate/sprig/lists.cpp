#include <fmt/core.h>

#include <algorithm>

#include "base/error.h"
#include "gotemplate/sprig/topics.h"

namespace crosscheck::gotemplate::sprig {
namespace {

const List& items_of(const Value& list) {
  if (!list.is_list()) throw Error(fmt::format("expected a list; got {}", list.type_name()));
  return list.items();
}

Value inserted(Call& call, bool at_end) {
  List items = items_of(call[0]);
  items.insert(at_end ? items.end() : items.begin(), call[1]);
  return Value::list(std::move(items));
}

Value end_item(Call& call, bool last) {
  const List& items = items_of(call[0]);
  return items.empty() ? Value() : last ? items.back() : items.front();
}

Value without_end(Call& call, bool last) {
  const List& items = items_of(call[0]);
  if (items.empty()) return Value::nil_list();
  return Value::list(last ? List(items.begin(), items.end() - 1) : List(items.begin() + 1, items.end()));
}

bool holds(Call& call, std::span<const Value> items, const Value& sought) {
  return std::any_of(items.begin(), items.end(),
                     [&](const Value& item) { return are_deeply_equal(call.execution, item, sought); });
}

/// `keeps` also sees what has been kept so far.
template <typename Test>
Value filtered(const Value& list, Test keeps) {
  List kept;
  for (const Value& item : items_of(list)) {
    if (keeps(item, kept)) kept.push_back(item);
  }
  return Value::list(std::move(kept));
}

Value compact_items(Call& call) {
  return filtered(call[0], [](const Value& item, const List&) { return item.truthy(); });
}

Value unique_items(Call& call) {
  return filtered(call[0], [&](const Value& item, const List& kept) { return !holds(call, kept, item); });
}

Value without_items(Call& call) {
  return filtered(call[0], [&](const Value& item, const List&) { return !holds(call, call.args.subspan(1), item); });
}

/// This replaces Go's `slice`, so strings cannot be sliced.
Value slice_items(Call& call) {
  const List& items = items_of(call[0]);
  if (items.empty()) return {};
  const std::int64_t start = call.args.size() > 1 ? to_int(call[1]) : 0;
  const std::int64_t end = call.args.size() > 2 ? to_int(call[2]) : std::ssize(items);
  if (start < 0 || start > end || end > std::ssize(items)) throw Error("slice index out of bounds");
  return Value::list(List(items.begin() + start, items.begin() + end), call[0].element());
}

Value concatenate(Call& call) {
  List all;
  for (const Value& list : call.args) {
    check_text_size(all.size() + list.size(), sizeof(Value));
    all.insert(all.end(), items_of(list).begin(), items_of(list).end());
  }
  return all.empty() ? Value::nil_list() : Value::list(std::move(all));
}

Value chunk_items(Call& call) {
  if (call.integer(0) < 1) throw Error("the size of a chunk must be positive");
  const List& items = items_of(call[1]);
  call.execution.spend(items.size() * 2);
  List chunks;
  for (auto next = items.begin(); next != items.end();) {
    const auto end = next + std::min<std::int64_t>(call.integer(0), items.end() - next);
    chunks.push_back(Value::list(List(std::exchange(next, end), end)));
  }
  return Value::list(std::move(chunks), Element::kList);
}

Value sort_as_text(Call& call) {
  std::vector<std::string> texts = call[0].is_list() ? to_strings(call[0]) : std::vector{to_string(call[0])};
  std::sort(texts.begin(), texts.end());
  return Value::strings(texts);
}

}  // namespace

void add_lists(Functions& functions) {
  const std::initializer_list<Definition> definitions = {
      {"list", "a*", [](Call& c) -> Value { return Value::list(List(c.args.begin(), c.args.end())); }, "tuple"},
      {"append", "aa", [](Call& c) -> Value { return inserted(c, true); }, "mustAppend"},
      {"push", "aa", [](Call& c) -> Value { return inserted(c, true); }, "mustPush"},
      {"prepend", "aa", [](Call& c) -> Value { return inserted(c, false); }, "mustPrepend"},
      {"first", "a", [](Call& c) -> Value { return end_item(c, false); }, "mustFirst"},
      {"last", "a", [](Call& c) -> Value { return end_item(c, true); }, "mustLast"},
      {"rest", "a", [](Call& c) -> Value { return without_end(c, false); }, "mustRest"},
      {"initial", "a", [](Call& c) -> Value { return without_end(c, true); }, "mustInitial"},
      {"reverse", "a",
       [](Call& c) -> Value { return Value::list(List(items_of(c[0]).rbegin(), items_of(c[0]).rend())); },
       "mustReverse"},
      {"compact", "a", compact_items, "mustCompact"},
      {"uniq", "a", unique_items, "mustUniq"},
      {"without", "aa*", without_items, "mustWithout"},
      {"has", "aa", [](Call& c) -> Value { return !c[1].is_absent() && holds(c, items_of(c[1]), c[0]); }, "mustHas"},
      {"slice", "aa*", slice_items, "mustSlice"},
      {"concat", "a*", concatenate},
      {"chunk", "ia", chunk_items, "mustChunk"},
      {"sortAlpha", "a", sort_as_text},
  };
  add(functions, definitions);
}

}  // namespace crosscheck::gotemplate::sprig
