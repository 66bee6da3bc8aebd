#include "kcl/eval/documents.h"

#include <string>
#include <utility>
#include <vector>

namespace crosscheck::kcl {
namespace {

Value content_from(Heap& heap, const doc::Value& document, int depth) {
  check_value_depth(depth);
  switch (document.kind()) {
    case doc::Kind::kNull:
      return Value::none();
    case doc::Kind::kBool:
      return Value::boolean(document.as_bool());
    case doc::Kind::kInt:
      return Value::integer(document.as_int());
    case doc::Kind::kFloat:
      return Value::floating(document.as_double());
    case doc::Kind::kString:
      return Value::string(heap, document.str());
    case doc::Kind::kList: {
      List* list = List::make(heap, document.size());
      for (const doc::Value& item : document.items()) {
        list->push(heap, Slot{content_from(heap, item, depth + 1).at(item.origin()), item.place()});
      }
      return Value::list(list);
    }
    case doc::Kind::kMap:
      break;
  }
  Dict* dict = Dict::make(heap, document.size());
  for (const auto& [key, item] : document.entries()) {
    dict->append(heap, Entry{heap.copy(key), content_from(heap, item, depth + 1).at(item.origin()), item.place(),
                             EntryOp::kUnion});
  }
  return Value::dict(dict);
}

bool is_data(const Value& value) { return !value.is_undefined() && !value.is_function(); }

doc::Value document_of(const Value& value, Origin slot, WalkLimit& limit, int depth);

doc::Value content_of(const Value& value, WalkLimit& limit, int depth) {
  if (value.is_bool()) return {value.as_bool()};
  if (value.is_int()) return {value.as_int()};
  if (value.is_float()) return {value.as_float()};
  if (value.is_unit()) return {value.as_unit().value};
  if (value.is_string()) return {value.as_string()};
  if (value.is_list()) {
    doc::List items;
    items.reserve(value.as_list().size());
    for (const Slot& slot : value.as_list()) {
      if (is_data(slot.value)) items.push_back(document_of(slot.value, slot.origin, limit, depth + 1));
    }
    return doc::Value::list(std::move(items));
  }
  if (!value.is_config()) return {};
  std::vector<doc::Entry> entries;
  entries.reserve(value.as_dict().size());
  for (const Entry& entry : value.as_dict()) {
    if (!is_data(entry.value)) continue;
    entries.push_back({std::string(entry.key.text()), document_of(entry.value, entry.origin, limit, depth + 1)});
  }
  return doc::Value::map_of(std::move(entries));
}

doc::Value document_of(const Value& value, Origin slot, WalkLimit& limit, int depth) {
  limit.visit(depth);
  doc::Value document = content_of(value, limit, depth);
  document.set_origin(value.origin() ? value.origin() : slot);
  document.set_slot(slot);
  return document;
}

}  // namespace

Value from_document(Heap& heap, const doc::Value& document) {
  return content_from(heap, document, 0).at(document.origin());
}

doc::Value to_document(Value value) {
  WalkLimit limit;
  return document_of(value, {}, limit, 0);
}

}  // namespace crosscheck::kcl
