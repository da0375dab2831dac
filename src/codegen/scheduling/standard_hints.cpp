// The forms in which experts write OpenACC: one collapsed gang vector loop; gangs and workers outside and a vector
// loop inside; a level on each of three loops; and tiles.
#include "codegen/scheduling/hints.h"

namespace acctune::codegen {
namespace {

class Enumerator {
 public:
  explicit Enumerator(const LoopTree& tree) : tree_(tree), written_(hints_as_written(tree.situation)) {}

  std::vector<Hints> run() {
    const Kernel& kernel = tree_.situation.kernel;
    const std::vector<int> roots = tree_.roots_in(analysis::kNoLoop);
    if (roots.size() != 1 || kernel.analysis->has_redundant_gangs || !tree_.loops[roots.front()].may_be_gang ||
        !can_edit(roots.front()) || !can_add_gangs(roots.front()))
      return {};
    root_ = roots.front();
    // Under `kernels` a loop can carry its own sizes. Those of a `parallel` construct serve all its loops.
    sizes_on_loops_ =
        kernel.region.construct == ir::Construct::Kernels && (!kernel.is_whole_region || !kernel.region.site.editable);
    can_size_ = sizes_on_loops_ || (kernel.is_whole_region && kernel.region.site.editable);
    const std::vector<int> band = tight_band(root_);
    for (size_t depth = band.size(); depth > 0; --depth) {
      add_flat(static_cast<int>(depth));
      add_nested(static_cast<int>(depth), band[depth - 1]);
      if (depth == 2 || depth == 3) add_tiled(depth);
    }
    return std::move(all_);
  }

 private:
  /// Under `parallel`, a level on a loop would promise what only a guard shows.
  bool can_edit(int loop) const {
    const LoopAnalysis& found = tree_.loops[loop];
    return found.header.site.editable && !found.note.needs_more_than_clauses &&
           (is_kernels() || !found.guards.is_guarded());
  }

  bool is_kernels() const { return tree_.situation.kernel.region.construct == ir::Construct::Kernels; }

  /// Other compilers run a whole `parallel` region in one kernel, where a new gang loop would race with the rest.
  bool can_add_gangs(int loop) const {
    const ir::Loop& header = tree_.loops[loop].header;
    const bool has_gangs =
        header.promise == ir::Promise::Independent && (header.clauses.levels.gang || !header.clauses.levels.any());
    return has_gangs || is_kernels() || tree_.situation.kernel.is_whole_region;
  }

  /// Whether the loop may lose whatever clauses it has.
  bool can_clear(int loop) const {
    return tree_.loops[loop].header.site.editable ||
           (!written_.loops[loop].says_where() && written_.loops[loop].collapse == 1);
  }

  std::vector<int> tight_band(int first) const {
    std::vector<int> band = tree_.band(first);
    for (size_t k = 1; k < band.size(); ++k) {
      const LoopAnalysis& loop = tree_.loops[band[k]];
      // A collapse clause would promise of the inner loop what a guard decides.
      const bool is_absorbable = tree_.loops[band[k - 1]].note.is_tight &&
                                 (loop.header.site.editable || !loop.header.site.exists()) &&
                                 !loop.note.needs_more_than_clauses &&
                                 (!loop.guards.is_guarded() ||
                                  (is_kernels() && tree_.loops[first].header.promise != ir::Promise::Independent));
      if (!is_absorbable) band.resize(k);
    }
    return band;
  }

  Hints blank() const {
    Hints hints{.sizes = can_size_ && !sizes_on_loops_ ? ir::SizeEdit() : written_.sizes, .loops = written_.loops};
    for (size_t loop = 0; loop < hints.loops.size(); ++loop) {
      if (can_clear(static_cast<int>(loop))) hints.loops[loop] = {};
    }
    return hints;
  }

  /// A loop in a routine or a macro keeps its levels, and the loops around it may have only coarser ones.
  bool nests_properly(const Hints& hints) const {
    return std::ranges::all_of(tree_.loops, [&](const LoopAnalysis& loop) {
      const int id = loop.header.id;
      const ir::Levels kept = can_clear(id) ? ir::Levels() : written_.loops[id].levels;
      bool fits = true;
      for (int outer = loop.parent; outer != analysis::kNoLoop && kept.any(); outer = tree_.loops[outer].parent) {
        const ir::Levels& levels = hints.loops[outer].levels;
        fits = fits && (!can_clear(outer) || (!levels.vector && !(levels.worker && kept.worker) && !kept.gang));
      }
      return fits;
    });
  }

  void add(Hints hints, const ir::SizeEdit& sizes) {
    if (!nests_properly(hints)) return;
    if (can_size_ && !sizes_on_loops_) hints.sizes = sizes;
    for (size_t loop = 0; sizes_on_loops_ && loop < hints.loops.size(); ++loop) {
      LoopHint& hint = hints.loops[loop];
      if (can_edit(static_cast<int>(loop)))
        hint.sizes = {hint.levels.gang ? sizes.gangs : 0, hint.levels.worker ? sizes.workers : 0,
                      hint.levels.vector ? sizes.lanes : 0};
    }
    all_.push_back(std::move(hints));
  }

  void add_with_gangs(const Hints& hints, ir::SizeEdit sizes) {
    const Situation& situation = tree_.situation;
    add(hints, sizes);
    if (!can_size_ || situation.kernel.region.reductions.empty() || situation.target.kind == TargetKind::Cpu) return;
    const std::int64_t resident = std::int64_t{situation.target.processors} *
                                  situation.target.max_threads_per_processor /
                                  (sizes.lanes * std::max(sizes.workers, 1));
    for (const std::int64_t waves : {1, 4}) {
      sizes.gangs = resident * waves;
      add(hints, sizes);
    }
  }

  void add_flat(int depth) {
    Hints hints = blank();
    hints.loops[root_] = {.levels = {.gang = true, .vector = true}, .collapse = depth};
    for (const int lanes : {128, 32, 64, 256, 512, 1024}) add_with_gangs(hints, {.lanes = lanes});
  }

  /// Puts `levels` on the parallel loops next inside `loop`, and gives the last loop of each that they reach.
  std::vector<int> mark_inside(int loop, ir::Levels levels, bool collapses, Hints& hints) const {
    std::vector<int> reached;
    for (const int root : tree_.roots_in(loop)) {
      if (!can_edit(root)) return {};
      const std::vector<int> band = collapses ? tight_band(root) : std::vector{root};
      hints.loops[root] = {.levels = levels, .collapse = static_cast<int>(band.size())};
      reached.push_back(band.back());
    }
    return reached;
  }

  void add_nested(int depth, int last) {
    for (const int workers : {1, 2, 4, 8, 16, 32}) {
      Hints two = blank();
      two.loops[root_] = {.levels = {.gang = true, .worker = workers > 1}, .collapse = depth};
      Hints three = two;
      three.loops[root_].levels.worker = false;
      const bool has_two = !mark_inside(last, {.vector = true}, true, two).empty();
      const std::vector<int> middles = mark_inside(last, {.worker = true}, false, three);
      const bool has_three = workers > 1 && !middles.empty() && std::ranges::all_of(middles, [&](int middle) {
                               return !mark_inside(middle, {.vector = true}, true, three).empty();
                             });
      for (const int lanes : {32, 64, 128, 256, 512}) {
        if (lanes * workers > tree_.situation.target.max_threads_per_gang) break;
        // With no worker loop, num_workers(1) keeps the gang from being filled up.
        if (has_two) add_with_gangs(two, {.workers = workers > 1 || lanes < 128 ? workers : 0, .lanes = lanes});
        if (has_three) add_with_gangs(three, {.workers = workers, .lanes = lanes});
      }
    }
  }

  void add_tiled(size_t depth) {
    for (const int width : {16, 32, 64, 128, 256}) {
      for (const int height : {1, 2, 4, 8, 16, 32, 64}) {
        for (const int planes : depth == 2 ? std::vector{1} : std::vector{2, 4, 8})
          add_tile(depth, {width, height, planes});
      }
    }
  }

  void add_tile(size_t depth, std::vector<int> tile) {
    constexpr int kMostWork = 16;
    const int elements = tile[0] * tile[1] * tile[2];
    tile.resize(depth);
    Hints hints = blank();
    hints.loops[root_] = {.levels = {.gang = true, .vector = true}, .tile = tile};
    for (const int lanes : {128, 256, 512}) {
      if (lanes <= elements && elements <= lanes * kMostWork && (depth == 2 || lanes == tile[0] * tile[1]))
        add(hints, {.lanes = lanes});
    }
  }

  const LoopTree& tree_;
  Hints written_;
  int root_ = 0;
  bool sizes_on_loops_ = false;
  bool can_size_ = false;
  std::vector<Hints> all_;
};

}  // namespace

std::vector<Hints> standard_hints(const LoopTree& tree) { return Enumerator(tree).run(); }

}  // namespace acctune::codegen
