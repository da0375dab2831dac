#include "runtime/launch/compute.h"

#include "runtime/diagnostics/faults.h"
#include "runtime/diagnostics/monitor.h"
#include "runtime/diagnostics/trace.h"
#include "runtime/launch/binding.h"
#include "runtime/queue_name.h"

namespace acctune::runtime {
namespace {

void trace_launch(const Operation& operation, const Plan& plan, const Binding& binding, int level) {
  const Variant& variant = *plan.variant;
  const Position& position = plan.kernel->position;
  std::string text = "Execute kernel " + plan.kernel->name;
  if (level >= 2) text += fmt::format(" blocks:{} threads:{}", plan.geometry.gangs, variant.code.threads);
  if (!operation.queue.is_synchronous()) text += ' ' + queue_name(operation.queue.number());
  text += fmt::format(" from {}:{}", position.file.path(), position.line);
  if (plan.is_tuned()) text += " (tuned)";
  if (level >= 2) {
    text += fmt::format("\n      schedule \"{}\" ({})", to_string(plan.schedule),
                        plan.is_tuned() ? plan.record : "the default");
  }
  if (level >= 3) {
    text += fmt::format("\n      key {}, shape {}, queue {}", plan.kernel->hash, database::shape_text(plan.shape),
                        queue_name(operation.queue.number()));
  }
  if (level >= 3 && operation.context.device->info().kind == DeviceKind::Nvidia) {
    const auto [registers, shared, constant, local] = variant.program->resources(variant.function);
    text += fmt::format("\n      registers {}, shared {} bytes, constant {} bytes, local {} bytes", registers,
                        shared.count(), constant.count(), local.count());
  }
  trace(level >= 3 ? text + binding.describe_entries() : text);
}

class Execution {
 public:
  Execution(Operation& operation, const Region& region, Binding& binding)
      : operation_(operation), region_(region), binding_(binding) {}

  void run(size_t kernel) {
    if (codegen::is_branched_around(region_.outline.kernels[kernel], binding_.arguments())) return;
    binding_.prepare(kernel);
    const std::shared_ptr<const Plan>& plan = plan_with_room(kernel);
    if (const int level = trace_level(Topic::Launches); level > 0) trace_launch(operation_, *plan, binding_, level);
    if (monitor().times_launches()) {
      launch_watched(kernel, plan);
    } else {
      launch(plan);
    }
    // A fault record does not say which kernel left it, so a kernel that can leave one is waited for.
    if (plan->variant->code.fault_sites.empty() && !context_.planner.is_checked()) return;
    queue_.wait();
    if (const auto fault = queue_.launcher().take_fault())
      fail_with(*fault, *plan, region_, binding_.arguments(), binding_.items());
  }

 private:
  /// A stored schedule may need more scratch than the default, and must not stop a program that has room for that.
  const std::shared_ptr<const Plan>& plan_with_room(size_t kernel) {
    for (;;) {
      const std::shared_ptr<const Plan>& plan = context_.planner.plan(region_, kernel, binding_.arguments());
      try {
        reserve(*plan);
        return plan;
      } catch (const OutOfMemory& error) {
        if (!plan->is_tuned()) throw;
        context_.planner.give_up_stored(region_, kernel, error);
      }
    }
  }

  /// A launch's scratch does not come from the pool, which may be keeping the room that it needs.
  void reserve(const Plan& plan) {
    try {
      queue_.launcher().reserve(plan.variant->code, plan.geometry);
    } catch (const OutOfMemory&) {
      context_.queues.wait_for_all();
      context_.pool.trim();
      queue_.launcher().reserve(plan.variant->code, plan.geometry);
    }
  }

  void launch(const std::shared_ptr<const Plan>& plan) {
    const CrashReporter reporter(*context_.device, *plan);
    queue_.launch(plan, binding_.arguments());
  }

  void launch_watched(size_t kernel, const std::shared_ptr<const Plan>& plan) {
    Device& device = *context_.device;
    Stream& stream = queue_.stream();
    context_.queues.wait_for_all();
    const ObservedLaunch observed{.modules = region_.modules,
                                  .home = region_.home,
                                  .region = region_.index,
                                  .kernel = kernel,
                                  .code = *plan->kernel,
                                  .arguments = binding_.arguments(),
                                  .shape = plan->shape,
                                  .schedule = plan->schedule,
                                  .tuned = plan->is_tuned(),
                                  .device = device,
                                  .stream = stream,
                                  .allocations = [this] { return context_.extents(); }};
    const auto start = device.make_event(EventUse::Timing);
    const auto end = device.make_event(EventUse::Timing);
    monitor().watch_launch(operation_.caller, observed, plan->geometry.gangs, plan->variant->code.threads, [&] {
      stream.record(*start);
      launch(plan);
      queue_.launcher().submit();
      stream.record(*end);
      queue_.wait();
      return end->since(*start);
    });
  }

  Operation& operation_;
  Context& context_ = operation_.context;
  Queue& queue_ = operation_.queue;
  const Region& region_;
  Binding& binding_;
};

}  // namespace

void compute(Operation& operation, const Region& region, std::span<const Item> items, const acctune_argument* given) {
  Binding binding(operation, region, items, given);
  operation.log.flush(operation.caller, operation.queue.number());
  if (!operation.context.planner.has_planned(region)) {
    binding.check_reach();
    binding.check_members();
  }
  if (operation.context.planner.is_checked()) binding.fence_null_arrays();
  Execution execution(operation, region, binding);
  codegen::for_each_launch(region.outline, binding.arguments(), [&execution](size_t kernel) { execution.run(kernel); });
  operation.may_lag = operation.context.residence.queues_launches() && binding.is_hidden_from_host();
  binding.finish();
}

}  // namespace acctune::runtime
