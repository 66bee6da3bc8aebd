#include <vector>

#include "kcl/syntax/ast.h"
#include "kcl/syntax/grammar.h"
#include "kcl/syntax/token.h"

namespace crosscheck::kcl::syntax {

// type: element ('|' element)*
const ast::Type* Parser::parse_type() {
  const Nested nested(*this);
  const ast::Type* first = parse_type_element();
  if (!at(kPipe)) return first;
  auto* choice = start<ast::UnionType>(first->begin);
  std::vector elements = {first};
  while (eat(kPipe)) elements.push_back(parse_type_element());
  choice->elements = keep(elements);
  return finish(choice);
}

// element: literal | '[' [type] ']' | '{' [type] ':' [type] '}' | function_type | named_type
const ast::Type* Parser::parse_type_element() {
  if (at(kTrue) || at(kFalse) || at(kInt) || at(kFloat) || at(kString)) {
    auto* literal = start<ast::LiteralType>();
    literal->value = at(kString) ? parse_verbatim_string() : at(kInt) ? parse_integer_type() : parse_operand();
    return finish(literal);
  }
  if (at(kOpenBracket)) {
    auto* list = start<ast::ListType>();
    advance();
    if (!at(kCloseBracket)) list->element = parse_type();
    expect_closer(kCloseBracket, list->begin);
    return finish(list);
  }
  if (at(kOpenBrace)) {
    auto* dict = start<ast::DictType>();
    advance();
    if (!at(kColon)) dict->key = parse_type();
    expect(kColon, "':' between the key type and the value type");
    if (!at(kCloseBrace)) dict->value = parse_type();
    expect_closer(kCloseBrace, dict->begin);
    return finish(dict);
  }
  return at(kOpenParen) ? parse_function_type() : parse_named_type();
}

// named_type: 'any' | 'bool' | 'int' | 'float' | 'str' | identifier
const ast::Type* Parser::parse_named_type() {
  if (!is_word(token().kind)) fail_expecting("a type");
  if (at(kAny)) {
    auto* any = start<ast::AnyType>();
    advance();
    return finish(any);
  }
  for (const ast::Basic basic : {ast::Basic::kStr, ast::Basic::kInt, ast::Basic::kBool, ast::Basic::kFloat}) {
    if (spelling(token()) != symbol(basic)) continue;
    auto* type = start<ast::BasicType>();
    type->basic = basic;
    advance();
    return finish(type);
  }
  auto* named = start<ast::NamedType>();
  named->name = parse_identifier();
  return finish(named);
}

// function_type: '(' (type [','])* ')' ['->' type]
const ast::Type* Parser::parse_function_type() {
  auto* function = start<ast::FunctionType>();
  advance();
  std::vector<const ast::Type*> parameters;
  while (!eat(kCloseParen)) {
    parameters.push_back(parse_type());
    eat(kComma);
  }
  function->parameters = keep(parameters);
  if (eat(kArrow)) function->result = parse_type();
  return finish(function);
}

}  // namespace crosscheck::kcl::syntax
