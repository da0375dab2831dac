// Lets the code that acctune's front end writes into a template tell which instance it is in. Not for use by hand.
//
// The front end and the host compiler share no name for a type, so the rewritten source gives types keys when the
// program starts. A type that it could not spell gets its key from its parts. src/frontend/host/instances.cpp computes
// the same keys.
#ifndef ACCTUNE_INSTANCES_H
#define ACCTUNE_INSTANCES_H
#pragma GCC system_header

namespace {

template <class... Types>
struct acctune_list {};
template <long Value>
struct acctune_value {};
template <class Type, Type Value>
struct acctune_constant {};
template <template <class...> class Template>
struct acctune_template {};

template <class Type>
struct acctune_key;

inline unsigned long acctune_mix() { return 1; }
template <class... Rest>
unsigned long acctune_mix(unsigned long first, Rest... rest) {
  const unsigned long mixed = (acctune_mix(rest...) + first) * 0x9E3779B97F4A7C15UL;
  return mixed ^ (mixed >> 29);
}

template <class Type>
struct acctune_parts {
  static unsigned long key() { return 0; }
};
template <long Value>
struct acctune_parts<acctune_value<Value>> {
  static unsigned long key() { return (unsigned long)Value; }
};
template <class Type>
struct acctune_parts<const Type> {
  static unsigned long key() { return acctune_mix(1, acctune_key<Type>::get()); }
};
template <class Type>
struct acctune_parts<Type*> {
  static unsigned long key() { return acctune_mix(2, acctune_key<Type>::get()); }
};
template <class Type>
struct acctune_parts<Type&> {
  static unsigned long key() { return acctune_mix(3, acctune_key<Type>::get()); }
};
template <class Type>
struct acctune_parts<Type&&> {
  static unsigned long key() { return acctune_mix(4, acctune_key<Type>::get()); }
};
template <template <class...> class Template, class... Types>
struct acctune_parts<Template<Types...>> {
  static unsigned long key() {
    return acctune_mix(acctune_key<acctune_template<Template>>::get(), acctune_key<Types>::get()...);
  }
};
template <template <class...> class Template>
struct acctune_parts<acctune_template<Template>> {
  static unsigned long key() { return 0; }
};

template <class Type>
struct acctune_key {
  static unsigned long (*given)();
  static unsigned long get() { return given ? given() : acctune_parts<Type>::key(); }
};
template <class Type>
unsigned long (*acctune_key<Type>::given)();

// Instantiating this gives Type the key of Model, before any of the program's own constructors run.
template <class Type, class Model>
struct acctune_give_key {
  __attribute__((constructor(101), used)) static void run() { acctune_key<Type>::given = &acctune_key<Model>::get; }
};

template <class Model, class Closure>
constexpr Closure acctune_keyed(Closure closure) {
  return (void)&acctune_give_key<Closure, Model>::run, static_cast<Closure&&>(closure);
}

inline void acctune_unknown_instance(const struct acctune_site* site) {
  __builtin_printf("%s:%d: error: acctune did not translate this instance of the template\n", site->file, site->line);
  __builtin_exit(1);
}

}  // namespace

#endif
