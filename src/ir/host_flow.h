// What the host code of one translation unit does with memory, in a form that is free of its language.
//
// Every variable is memory here, reached by its address. Records and arrays are passed and returned by address.
//
// Fields "for the patch" serve only directives in the source. A stored summary may lack them, and no hash covers them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/module.h"

namespace acctune::ir::host {

/// Stands for no term, variable or hook.
constexpr int kNone = -1;

/// An index into Summary::terms. With kNone, a value of which nothing is known but that it leads to no memory.
using TermId = int;

enum class Form : std::uint8_t {
  Constant,  ///< `number`.
  Address,   ///< Of the variable `number`.
  Load,      ///< From `first`.
  Member,    ///< `first` plus `number` bytes.
  Element,   ///< `first` plus `second` times `number` bytes. The index may be kNone, and the stride 0 if unknown.
  Add,       ///< These five take integers.
  Subtract,
  Multiply,
  Divide,
  Convert,
  Counter,     ///< Each integer from `first` up to `second`, both included: the loop counter `number`.
  Either,      ///< Some value that is derived from `first` or `second`.
  Result,      ///< Of the call `number` of its function.
  Allocation,  ///< New memory of `first` bytes. `number` tells the places that allocate apart.
  Foreign,     ///< Whatever code that cannot be seen may have made.
};

struct Term {
  Form form = Form::Constant;
  Type type = Type::Void;
  TermId first = kNone;
  TermId second = kNone;
  std::int64_t number = 0;

  auto operator<=>(const Term&) const = default;
};

enum class Storage : std::uint8_t { Automatic, Internal, External };

struct Variable {
  std::string name;    ///< Empty for a temporary.
  std::string symbol;  ///< Of an External one.
  Storage storage = Storage::Automatic;
  Position position;
  std::int64_t bytes = 0;   ///< 0 if it is not a constant.
  bool is_defined = true;   ///< Here, and not in another translation unit.
  bool is_pointer = false;  ///< Since version 2.
};

enum class Use : std::uint8_t {
  Read,
  Write,
  End,  ///< The object's life is over.
};

struct Access {
  TermId address = kNone;
  std::int64_t bytes = 0;  ///< 0 stands for any part of the object.
  Use use = Use::Read;
  bool is_certain = false;     ///< It happens whenever its step runs, for every value of the counters in its address.
  bool is_computable = false;  ///< Its address can be worked out from the inputs of its step's hook.
  std::string index;           ///< The i of a[i], as written.
  bool is_unguarded = false;   ///< For the patch: it is certain, and no call, throw or abort of its step comes first.
};

/// The store of a pointer or an integer.
struct Flow {
  TermId address = kNone;  ///< With kNone, the value goes to code that cannot be seen.
  TermId value = kNone;
  std::string text;  ///< Of the value, as written, if the store initialises or assigns a named variable.
};

struct Call {
  int number = 0;
  std::string symbol;  ///< Empty if the callee is chosen at run time.
  std::string name;
  bool is_system = false;   ///< A system header declares it, so it knows none of the program's names.
  bool is_certain = false;  ///< It is made once whenever its step runs.
  std::vector<TermId> arguments;
  std::vector<std::string> texts;  ///< Of the arguments, as written.
};

enum class Action : std::uint8_t {
  Copy,
  Copyin,
  Copyout,
  Create,
  Lookup,  ///< present and no_create.
  Other,   ///< Anything that outlasts the directive, or that shows the device's copy to the host.
};

/// A variable or section that a directive names or implies.
struct Item {
  std::string name;  ///< As the runtime gets it.
  Action action = Action::Other;
  TermId base = kNone;         ///< The address of element 0.
  std::vector<TermId> bounds;  ///< The lower bound and the length of each subscript.
  std::int64_t stride = 0;     ///< Of the first subscript, if known.
  std::string base_text;
  std::string subscripts;  ///< As written, such as "[0:n]".
  bool is_implied = false;
  bool is_whole = false;  ///< It is all of a named array.
  bool is_scalar = false;
  bool is_plain = false;  ///< Its bytes hold no pointer.
};

/// What a counted loop stays below, less any constant that is added to it.
struct Limit {
  TermId value = kNone;
  std::string text;
};

/// A statement that is only a call of memcpy or memset, and that is skipped if a device has done its work.
enum class Bulk : std::uint8_t { None, Copy, Zero };

enum class Kind : std::uint8_t {
  Plain,   ///< A statement, with all that it holds.
  Block,   ///< Its children, in order.
  Branch,  ///< One of its children or none.
  Switch,
  Loop,  ///< Its children, again and again.
  Break,
  Continue,
  Return,
  Goto,
  Label,      ///< Control may arrive here by a jump.
  Handler,    ///< Of an exception, with all that it holds.
  Cleanup,    ///< What happens unwritten at the end of a block.
  Data,       ///< A data construct, whose child is its statement.
  Compute,    ///< Its child is its statement, which runs on the device unless the child's hook is reached.
  Directive,  ///< Any other.
};

/// A step's own effects come before its children's, in any order and any number of times.
struct Step {
  Kind kind = Kind::Plain;
  Position begin;
  Position end;  ///< Just past its last character.
  std::vector<Access> accesses;
  std::vector<Flow> flows;
  std::vector<Call> calls;
  std::vector<Item> items;
  std::string barrier;  ///< Why nothing may be moved across it, such as "'time' reads a clock".
  std::vector<Step> children;

  int hook = kNone;            ///< Runs before it.
  std::vector<TermId> inputs;  ///< Whose values that hook is given.
  int hook_after = kNone;
  int region = kNone;  ///< Of a Compute step, or of a Plain loop that could run on a device.

  bool declares = false;             ///< It declares something for the steps that follow it.
  bool repeats = false;              ///< A Plain step that holds a loop.
  bool jumps = false;                ///< A Plain step that control may leave other than at its end.
  bool has_braces = true;            ///< False for a Block of one statement that stands alone.
  bool is_editable = false;          ///< No macro makes its first or its last token.
  bool is_irregular = false;         ///< A directive with async, wait, if or self.
  bool multiplies_and_adds = false;  ///< Reals, so that a compiler could fuse the two.
  bool prints = false;

  // Since version 2.
  std::string throws;  ///< Why it may throw. That is a barrier only where something may catch it.
  std::vector<Limit> limits;
  Bulk bulk = Bulk::None;

  bool may_abort = false;  ///< For the patch: it holds a `throw`, or a known call that is a check, as `assert` is.
};

/// Text that a build with other macros may treat differently: a branch of an `#if`, or what a macro drops.
struct Variant {
  Position begin;
  Position end;
  bool is_compiled = false;
  bool is_fixed = false;  ///< Every build with OpenACC treats it alike.
  /// Those that text which is not compiled names, itself or through macros and functions.
  std::vector<int> variables;
  bool jumps = false;  ///< It is not compiled, and holds a jump.
};

struct Function {
  std::string symbol;
  std::string name;
  bool is_external = false;
  bool is_instance = false;     ///< Of a template, whose other instances have the same hooks.
  bool is_called_back = false;  ///< Its address is taken, or the language may call it unasked.
  bool has_labels = false;
  std::vector<int> parameters;  ///< Variables. `this` and the place for a returned record come first.
  int result = kNone;
  std::vector<int> locals;
  Step body;
  bool catches = false;  ///< Since version 2.

  // For the patch.
  int first_token = 0;  ///< Of its body, counted through the translation unit.
  std::string scope;    ///< Its namespaces and classes, such as "grid::".
  std::vector<Variant> variants;
};

/// A declaration or macro of the user's that some text in the summary may name. It is no automatic variable.
struct Name {
  std::string text;
  Position position;
  bool is_local = false;  ///< Only a function declares it.
  int token = 0;          ///< From which on it is known.
  std::string scope;
};

constexpr int kSummaryVersion = 2;

struct Summary {
  std::vector<SourceFile> files;
  std::vector<Variable> variables;
  std::vector<Term> terms;  ///< Each refers only to earlier ones.
  std::vector<Function> functions;
  std::vector<std::string> called_back;  ///< Functions of other translation units whose address is taken here.
  int hook_count = 0;
  int version = kSummaryVersion;
  std::vector<Name> names;  ///< For the patch.
};

/// Whether it is all the bytes that memcpy or memset reads or writes.
inline bool is_bulk_range(const Summary& unit, const Access& access) {
  const TermId index = access.address != kNone && unit.terms[access.address].form == Form::Element
                           ? unit.terms[access.address].second
                           : kNone;
  return index != kNone && unit.terms[index].form == Form::Counter && unit.terms[index].number == kNone;
}

/// Visits the step and then all those inside it.
template <class AnyStep, class Visit>
void for_each_step(AnyStep& step, const Visit& visit) {
  visit(step);
  for (auto& child : step.children) for_each_step(child, visit);
}

/// The bytes that an object file embeds. They carry the summary's version.
std::string serialise(const Summary& summary);

/// Throws UserError if the bytes are damaged or of a later version.
Summary deserialise(std::string_view bytes);

/// What the hash of a summary begins with, from version 2 on.
constexpr std::string_view kSecondHashPrefix = "v2-";

/// It is blind to positions and spellings.
std::string structural_hash(Summary summary);

}  // namespace acctune::ir::host
