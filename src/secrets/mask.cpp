#include "secrets/mask.h"

#include "doc/object.h"
#include "secrets/secret_text.h"

namespace crosscheck::secrets {

Mask::Mask(std::initializer_list<const doc::Value*> objects) : secrets_(doc::kind_of(**objects.begin()), false) {
  for (const doc::Value* object : objects) {
    secrets_.scan(*object);
    // A secret store's payload is known only at the top of a scanned map.
    for (const char* side : {"forProvider", "initProvider"}) {
      if (const doc::Value* fields = (*object)["spec"].find(side)) secrets_.scan(*fields);
    }
  }
}

doc::Value Mask::apply(const doc::Value& value) const {
  if (value.is_map()) {
    doc::Value masked = doc::Value::map();
    for (const doc::Entry& entry : value.entries()) masked.set(unused_key(masked, key(entry.key)), apply(entry.value));
    return masked;
  }
  if (value.is_list()) {
    doc::Value masked = doc::Value::list();
    for (const doc::Value& item : value.items()) masked.push_back(apply(item));
    return masked;
  }
  return secrets_.covers(value) ? doc::Value(kRedacted) : value;
}

}  // namespace crosscheck::secrets
