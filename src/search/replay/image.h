// A captured launch's data, back in device memory.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "search/problem.h"
#include "search/replay/comparer.h"
#include "search/replay/snapshot.h"

namespace acctune::search {

/// What a launch is compared with the reference as.
enum class Role : std::uint8_t {
  Repeat,            ///< The baseline again: the same bits.
  Variant,           ///< Another schedule: reductions may round otherwise.
  Approximate,       ///< One with fast math: any real may be off by the tolerance.
  Sequential,        ///< The least accurate order for a reduction.
  SequentialSample,  ///< The same, but only for what was written, and not for scalars, whose sums are partial.
};

class Image {
 public:
  Image(runtime::Device& device, runtime::Stream& stream, Comparer& comparer, const Problem& problem,
        double fast_math_tolerance);

  /// The captured arguments, leading to where the data is now.
  codegen::Arguments arguments() const { return arguments_; }

  /// These queue putting back the captured values: of what a launch writes; of what it both reads and writes;
  /// of everything, after a launch that may have written anywhere.
  void restore_outputs() const;
  void restore_overwritten_inputs() const;
  void restore_all() const;
  bool overwrites_inputs() const;

  /// Makes what the outputs hold now the reference.
  void keep_as_reference();
  /// The first way in which memory now differs from the reference, in words.
  std::optional<std::string> difference(Role role);
  /// The largest relative difference that the last call of that allowed.
  double largest_error() const { return largest_error_; }
  /// The largest relative difference that a Variant is allowed anywhere.
  double rounding() const;

 private:
  struct Block {
    std::string name;
    codegen::Extent extent;
    codegen::ParameterUse use;
    bool is_scalar = false;
    bool is_compared = true;
    std::span<const std::byte> in_file;
    std::optional<Snapshot> captured;
    std::optional<Snapshot> reference;
    double scale = 0;  ///< The typical size of a value that was written.
  };

  void place_blocks();
  void place_scalars();
  void relocate_pointers();
  Leeway leeway_of(const Block& block, Role role) const;
  std::optional<std::string> difference_in(const Block& block, Role role);
  std::string describe(const Block& block, const Snapshot& expected, const Differences& found) const;

  runtime::Device& device_;
  runtime::Stream& stream_;
  Comparer& comparer_;
  const Problem& problem_;
  double fast_math_tolerance_;
  double largest_error_ = 0;
  std::vector<codegen::Argument> arguments_;
  MappedFile file_{problem_.group().capture->file};
  std::vector<runtime::Buffer> fixed_memory_;
  std::vector<AlignedLike> moved_memory_;
  std::vector<Block> blocks_;  ///< Those of the capture, in its order, and then a cell for each shared scalar.
};

}  // namespace acctune::search
