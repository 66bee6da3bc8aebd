#pragma once

#include <string_view>
#include <vector>

/// The generated table of built-in kinds. It is sorted text, searched in place, so it costs nothing until used.
/// Each line is a key and then words:
///
///     versions 33 34                                       the minor versions that were read
///     kind:apps/v1:Deployment TYPE,namespaced,subdomain    its type, scope and rule for names
///     removed:batch/v1beta1:CronJob 25 batch/v1            when it goes, and its successor or `-`
///     type:apps.v1.DeploymentSpec replicas=int32 selector!=#meta.v1.LabelSelector ...
///
/// `!` marks a required field. A field's type is a scalar's name, `#TYPE`, `[]ITEM`, `{}VALUE` or `|CHOICE|CHOICE`.
/// A word that ends in `@FIRST-LAST` holds only in those minor versions.
namespace crosscheck::schema {

/// The words of the line with this key; none if there is no such line.
std::vector<std::string_view> table_words(std::string_view key);

/// Those of them that hold in a minor version, without their `@` suffixes.
std::vector<std::string_view> table_words(std::string_view key, int minor);

/// What follows `prefix` in each key that starts with it.
std::vector<std::string_view> table_keys(std::string_view prefix);

}  // namespace crosscheck::schema
