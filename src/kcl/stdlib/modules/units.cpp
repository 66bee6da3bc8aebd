#include <array>

#include "kcl/stdlib/arguments.h"
#include "kcl/stdlib/conversions.h"
#include "kcl/stdlib/tables.h"

namespace crosscheck::kcl::stdlib {
namespace {

struct UnitScale {
  std::string_view suffix;
  double factor;
};

constexpr auto kUnitScales = std::to_array<UnitScale>({
    {"n", 1e-9},
    {"u", 1e-6},
    {"m", 1e-3},
    {"k", 1e3},
    {"K", 1e3},
    {"M", 1e6},
    {"G", 1e9},
    {"T", 1e12},
    {"P", 1e15},
    {"Ki", 0x1p10},
    {"Mi", 0x1p20},
    {"Gi", 0x1p30},
    {"Ti", 0x1p40},
    {"Pi", 0x1p50},
});

/// For the larger units the engine reads a number that itself has a unit as 0.
Value to_unit(Call& call, std::string_view suffix) {
  const double factor = unit_constant(suffix)->as_number();
  const Value value = required(call, 0, "num");
  const double number = factor < 1 ? convert_to_float(call, value) : value.is_number() ? value.as_number() : 0;
  return call.string(std::to_string(saturate(number / factor)).append(suffix));
}

constexpr std::string_view kToUnitType = "(num: int | float) -> str";

constexpr auto kUnitsModule = std::to_array<LibraryEntry>({
    {{"n"}, "int"},
    {{"u"}, "int"},
    {{"m"}, "int"},
    {{"k"}, "int"},
    {{"K"}, "int"},
    {{"M"}, "int"},
    {{"G"}, "int"},
    {{"T"}, "int"},
    {{"P"}, "int"},
    {{"Ki"}, "int"},
    {{"Mi"}, "int"},
    {{"Gi"}, "int"},
    {{"Ti"}, "int"},
    {{"Pi"}, "int"},
    {{"to_n", [](Call& c) { return to_unit(c, "n"); }}, kToUnitType},
    {{"to_u", [](Call& c) { return to_unit(c, "u"); }}, kToUnitType},
    {{"to_m", [](Call& c) { return to_unit(c, "m"); }}, kToUnitType},
    {{"to_K", [](Call& c) { return to_unit(c, "K"); }}, kToUnitType},
    {{"to_M", [](Call& c) { return to_unit(c, "M"); }}, kToUnitType},
    {{"to_G", [](Call& c) { return to_unit(c, "G"); }}, kToUnitType},
    {{"to_T", [](Call& c) { return to_unit(c, "T"); }}, kToUnitType},
    {{"to_P", [](Call& c) { return to_unit(c, "P"); }}, kToUnitType},
    {{"to_Ki", [](Call& c) { return to_unit(c, "Ki"); }}, kToUnitType},
    {{"to_Mi", [](Call& c) { return to_unit(c, "Mi"); }}, kToUnitType},
    {{"to_Gi", [](Call& c) { return to_unit(c, "Gi"); }}, kToUnitType},
    {{"to_Ti", [](Call& c) { return to_unit(c, "Ti"); }}, kToUnitType},
    {{"to_Pi", [](Call& c) { return to_unit(c, "Pi"); }}, kToUnitType},
});

}  // namespace

Table units_module() { return kUnitsModule; }

std::optional<Value> unit_constant(std::string_view name) {
  for (const auto& [suffix, factor] : kUnitScales) {
    if (suffix == name) return factor < 1 ? Value::floating(factor) : Value::integer(saturate(factor));
  }
  return std::nullopt;
}

}  // namespace crosscheck::kcl::stdlib
