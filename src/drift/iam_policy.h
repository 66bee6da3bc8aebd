#pragma once

#include "doc/value.h"

namespace crosscheck::drift {

/// Whether both are AWS IAM policy documents that grant the same, however AWS has respelt the observed one.
bool same_iam_policy(const doc::Value& desired, const doc::Value& observed);

}  // namespace crosscheck::drift
