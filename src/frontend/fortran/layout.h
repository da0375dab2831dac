// How gfortran lays data out and names it for the linker.
#pragma once

#include "frontend/common/fortran_options.h"
#include "frontend/fortran/tree.h"
#include "ir/type.h"

namespace acctune::frontend::fortran {

/// An array descriptor is the data's address, four more words, and three words for each dimension.
namespace descriptor {
constexpr std::int64_t kOffset = 8;
constexpr std::int64_t kSpan = 32;  ///< The bytes that one step of a stride covers.
constexpr std::int64_t stride(int dimension) { return 40 + 24 * dimension; }
constexpr std::int64_t lower(int dimension) { return stride(dimension) + 8; }
constexpr std::int64_t upper(int dimension) { return stride(dimension) + 16; }
constexpr std::int64_t bytes(int rank) { return rank == 0 ? 8 : stride(rank); }
}  // namespace descriptor

/// The type in memory of a number or a logical value, which is an integer; Void for all else, and for unknown kinds.
ir::Type storage_type(const Type& type);
/// A number or a logical value that is neither allocatable nor a pointer.
bool is_plain_scalar(const Symbol& symbol);
std::optional<std::int64_t> constant_of(const Expr& expr);

/// A string's size is that of one character.
std::int64_t size_of(const Type& type);
int alignment_of(const Type& type);
/// Of one element, if it is a constant.
std::optional<std::int64_t> element_bytes(const Symbol& symbol);
/// Of a component or a static variable: for an allocatable or a pointer, that of its descriptor.
std::int64_t storage_bytes(const Symbol& symbol);
std::int64_t offset_of(const Record& record, const Symbol& component);
bool has_allocatables(const Type& type);

/// Whether it is in a module or a common block, and so has a name for the linker.
bool is_global(const Symbol& variable);
/// Of a procedure, a module's variable or a common block.
std::string linker_name(const Symbol& symbol, const Options& options);

/// Such as real(8).
std::string to_string(const Type& type);

}  // namespace acctune::frontend::fortran
