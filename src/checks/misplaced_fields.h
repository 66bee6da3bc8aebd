#pragma once

#include "schema/catalog.h"

namespace crosscheck::checks {

/// Where an unknown field is known further up or one level down, advises moving it there and not removing it.
void advise_on_misplaced_fields(const schema::Definition& definition, schema::Verdict& verdict);

}  // namespace crosscheck::checks
