#include "kcl/eval/documents.h"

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

}  // namespace

Value from_document(Heap& heap, const doc::Value& document) {
  return content_from(heap, document, 0).at(document.origin());
}

}  // namespace crosscheck::kcl
