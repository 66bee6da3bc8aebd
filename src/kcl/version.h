#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace crosscheck::kcl {

/// The releases of the official engine whose results we reproduce, oldest first.
enum class Version : std::uint8_t { k0_12_3, k0_12_5, k0_13 };  // NOLINT(readability-identifier-naming)

inline constexpr Version kLatestVersion = Version::k0_13;
inline constexpr std::array kAllVersions = {Version::k0_12_3, Version::k0_12_5, Version::k0_13};

/// Every way in which the releases differ. Code tests a switch, never the version itself.
struct Switches {
  Version version = kLatestVersion;

  // Syntax.
  /// Triple-quoted strings lose their common indentation and an empty first line.
  bool dedents_long_strings = version >= Version::k0_12_5;
  /// `any v in a?.b[0] {...}`: the target of a quantifier may have selectors and subscripts.
  bool quantifier_target_suffixes = version >= Version::k0_12_5;
  /// A list whose first item follows `[` on the same line may go on over further lines.
  bool list_continues_after_first_line = version >= Version::k0_12_5;
  /// `lambda {a, b} -> T {...}`: parameters in braces, over several lines.
  bool braced_lambda_parameters = version >= Version::k0_12_5;

  // Type checking.
  /// `!=` is allowed between lists, and between dicts or schemas.
  bool collections_have_not_equal = version >= Version::k0_12_5;
  /// A call is checked against a top-level lambda that is assigned further down.
  bool checks_calls_of_later_lambdas = version >= Version::k0_12_5;
  /// In a mixin, an unknown name that starts with a capital is an error, not an attribute of the host.
  bool checks_type_names_in_mixins = version >= Version::k0_12_5;
  /// A list of more than ten instances of one schema is a `[any]`.
  bool long_instance_lists_are_untyped = version >= Version::k0_12_5;
  /// An instance of a plain schema that lacks a required attribute is an error even if it is never evaluated.
  bool checks_required_attributes_early = version >= Version::k0_12_5;
  /// `{name}` is short for `{name = name}`, except under an `if`.
  bool shorthand_entries = version >= Version::k0_13;

  // Evaluation.
  /// `a = b` stores a copy, so that changing `a.k` leaves `b` alone.
  bool assignment_copies = version >= Version::k0_12_5;
  /// `x += ...` and `x = f(x)` replace the remembered final value of `x`.
  bool reassignment_refreshes_globals = version >= Version::k0_12_5;
  /// A global whose assignments have all been passed is read without replaying any.
  bool passed_globals_are_settled = version >= Version::k0_12_5;
  /// The only assignment of a global is not evaluated again once a forward reference has run it.
  bool sole_assignment_runs_once = version >= Version::k0_12_5;
  /// A replay runs one side of the replayed `if` only, rather than of every `if` that it meets.
  bool replay_limits_outer_if_only = version >= Version::k0_12_5;
  /// A schema's body can read a global that is assigned further down.
  bool schemas_see_later_globals = version >= Version::k0_12_5;
  /// Parameters hide schema attributes, captured variables and imports of their name.
  bool parameters_are_local = version >= Version::k0_12_5;
  /// Keyword arguments are checked against their types; a base schema no longer checks its child's arguments.
  bool checks_keyword_arguments = version >= Version::k0_12_5;
  /// `{}` is not an instance of a schema that has a required attribute.
  bool empty_config_needs_attributes = version >= Version::k0_12_5;
  /// An attribute's default meets its type only after the config has merged into it, which changes a shared default.
  bool merges_before_converting = version >= Version::k0_12_5;
  /// The statements of an imported package run only if some code names one of its members.
  bool skips_unused_packages = version >= Version::k0_13;
  /// When replaying an attribute's last assignment leaves it Undefined, the one before is replayed, and so on.
  bool attribute_replay_goes_back = version >= Version::k0_12_5;
  /// A mixin that a forward reference has run is not run again.
  bool mixins_run_once = version >= Version::k0_12_5;
  /// Instances keep their arguments, and assigning to an attribute of one that has arguments does not build it again.
  bool instances_keep_arguments = version >= Version::k0_12_5;

  // Standard library and output.
  /// `reduce`, `json.merge`, `net.is_IPv6`, `datetime.is_rfc3339` and `is_iso8601`, the `ticks` of `datetime.now`,
  /// and the `raw` helper of templates.
  bool library_of_0_12_5 = version >= Version::k0_12_5;
  /// The `duration` module and `file.readbase64`.
  bool library_of_0_13 = version >= Version::k0_13;
  /// `int("ff", 16)` reads the text in that base, and not as a decimal quantity first.
  bool int_reads_any_base = version >= Version::k0_12_5;
  /// JSON has `1e+21` for `1e21`.
  bool json_exponent_sign = version >= Version::k0_12_5;
  /// `"{:>6}".format("ab")` is padded.
  bool formats_strings = version >= Version::k0_13;
  /// A result that is a list of anything but dicts prints as a list, not as a document for each item.
  bool prints_top_level_lists = version >= Version::k0_12_5;
  /// The text of `manifests.yaml_stream` is printed as it is, and not read and printed again.
  bool prints_manifests_verbatim = version >= Version::k0_12_5;
  /// A result that is one scalar has no newline of its own.
  bool trims_scalar_result = version >= Version::k0_12_5;
  /// YAML that ends in a block scalar keeps the newline that belongs to the scalar.
  bool keeps_final_block_newline = version >= Version::k0_13;

  // Formatter.
  /// A comment after code stays on its line in most places, instead of moving above it.
  bool format_keeps_trailing_comments = version >= Version::k0_13;
  /// The indentation comes from `.editorconfig`.
  bool format_reads_editorconfig = version >= Version::k0_12_5;
  /// The file ends with exactly one line end, even after a block that brings its own blank line.
  bool format_trims_final_lines = version >= Version::k0_12_5;
};

constexpr Switches switches(Version version) { return Switches{.version = version}; }

/// "0.12.3", "0.12.5" or "0.13".
std::string_view to_string(Version version);

/// Reads a `--kcl-version` value: "0.12.3", "0.12.5", "0.13" or "0.13.N", with an optional "v".
/// Nothing for any other text.
std::optional<Version> parse_version(std::string_view text);

}  // namespace crosscheck::kcl
