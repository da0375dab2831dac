/* The calls that acctune's front ends write into a program. Not for use by hand.
   This is C89 and includes nothing, since it goes in front of every user's source. */
#ifndef ACCTUNE_ABI_H
#define ACCTUNE_ABI_H

#ifdef __cplusplus
extern "C" {
#endif

#define ACCTUNE_ABI_VERSION 1

/* A global that the module's device functions name. */
struct acctune_global {
  const char* symbol;
  const char* name;
  const volatile void* address;
  long bytes;
  int is_constant; /* It may be copied in unasked. Any other must be present. */
};

struct acctune_module {
  int abi_version;
  const char* ir; /* ir::serialise of the translation unit. */
  long ir_bytes;
  const struct acctune_global* globals;
  int global_count;
  void* state; /* The runtime's; null at first. */
};

/* One directive: static and writable. Sites are numbered within their module, so that a stored plan can name one. */
struct acctune_site {
  struct acctune_module* module;
  int number;
  const char* file;
  int line;
  const char* function;
  void* state; /* The runtime's; null at first. */
};

enum acctune_action {
  ACCTUNE_COPY,
  ACCTUNE_COPYIN,
  ACCTUNE_COPYOUT,
  ACCTUNE_CREATE,
  ACCTUNE_PRESENT,
  ACCTUNE_NO_CREATE,
  ACCTUNE_DELETE,
  ACCTUNE_ATTACH,
  ACCTUNE_DETACH,
  ACCTUNE_UPDATE_SELF,
  ACCTUNE_UPDATE_DEVICE,
  ACCTUNE_FIRSTPRIVATE /* The data of a PrivateCopy parameter. */
};

enum acctune_item_flag {
  ACCTUNE_IMPLICIT = 1, /* No clause names it. If a part of it is present, that part is used. */
  ACCTUNE_ZERO = 2,     /* The zero modifier. */
  ACCTUNE_FINALIZE = 4,
  ACCTUNE_IF_PRESENT = 8,
  ACCTUNE_READ_ONLY = 16, /* A const object: never copied back. */
  ACCTUNE_SCALAR = 32,    /* On a compute construct, it is reached only as a SharedScalar parameter. */
  /* For messages, `dimensions` holds `rank` more entries, with the whole Fortran array's lower bounds, extents and
     strides. They are outermost first too. The address that a region gets is that of the array's first element. */
  ACCTUNE_HAS_BOUNDS = 64
};

/* A flag: the item's `pointer` is the first word of a Fortran descriptor of this size, whose bounds are attached too.
 */
#define ACCTUNE_DESCRIPTOR_SHIFT 16
#define ACCTUNE_DESCRIPTOR(bytes) ((bytes) << ACCTUNE_DESCRIPTOR_SHIFT)

struct acctune_dimension {
  long lower;
  long length;
  long stride;  /* In bytes. */
  int indirect; /* The elements of the previous dimension are pointers, which this one subscripts. */
};

/* One variable or section of a data clause. */
struct acctune_item {
  int action;
  int flags;
  const char* name;             /* As the user wrote it. */
  const volatile void* base;    /* The address of the element whose subscripts are all 0. */
  const volatile void* pointer; /* Where the pointer that `base` came from lies, to attach it; or null. */
  long element_bytes;           /* With rank 0, the size of the whole object. */
  int rank;
  const struct acctune_dimension* dimensions; /* Outermost first. */
};

/* The async and wait clauses. A null pointer to this stands for neither. */
struct acctune_order {
  int async;      /* A queue, acc_async_noval or acc_async_sync. */
  int wait_count; /* -1: wait for all queues. */
  const int* waits;
  int wait_device; /* The devnum modifier, or -1. */
};

/* One ir::Parameter. */
struct acctune_argument {
  /* For Value and SharedScalar, where the scalar lies. For the other passings, the pointer itself. */
  const volatile void* address;
  /* For Array and PrivateCopy: the index of this construct's item that names the variable, or -1. */
  int item;
  /* For an Array with no item: an address inside the section of an enclosing data construct, or null. With neither,
     the runtime tries `address`, then the section that the subscripts imply, and maps that if it is absent. */
  const volatile void* inside;
  int must_be_present; /* default(present): map nothing. */
};

/* From a constructor, before any other call for the module. */
void acctune_register_module(struct acctune_module* module);
/* A file-scope declare directive, from the same constructor. The items are copied, and each device maps them when
   it starts. */
void acctune_declare(struct acctune_site* site, const struct acctune_item* items, int count);

/* A data construct, or a declare directive in a function. The items must live until acctune_data_end, which takes the
   address of the result so that it can be a cleanup function. A null result is ignored, as for if(false). */
void* acctune_data_begin(struct acctune_site* site, const struct acctune_item* items, int count,
                         const struct acctune_order* order);
void acctune_data_end(void** region);

void acctune_enter_data(struct acctune_site* site, const struct acctune_item* items, int count,
                        const struct acctune_order* order);
void acctune_exit_data(struct acctune_site* site, const struct acctune_item* items, int count,
                       const struct acctune_order* order);
void acctune_update(struct acctune_site* site, const struct acctune_item* items, int count,
                    const struct acctune_order* order);
void acctune_wait(struct acctune_site* site, const struct acctune_order* order);

/* Runs the module's region, data clauses included. Returns 0, having done nothing, if the current device is the host:
   the caller then runs the original statements. */
int acctune_compute(struct acctune_site* site, int region, const struct acctune_item* items, int count,
                    const struct acctune_argument* arguments, const struct acctune_order* order);

/* Calls `run`, which is acctune_compute or acctune_offload. The host compiler takes far less time over a short call
   than over the stores that would fill the arrays.
   `layout` is words, each followed by a space. The first is the number of longs that follow it as arguments. The others
   are fields: the region, the order, the number of items, the number of arguments, those of each item up to its rank,
   each item followed by those of its dimensions, and then those of each argument. A field is a number in decimal, #k
   for the kth long, from 0, &k for the address of that long, or ' and a string with its null. */
typedef int acctune_runner(struct acctune_site*, int, const struct acctune_item*, int, const struct acctune_argument*,
                           const struct acctune_order*);
int acctune_launch_by_layout(acctune_runner* run, struct acctune_site* site, const char* layout, ...);
/* The same, with each field as an argument of its own type. Objects compiled by earlier releases call it. */
int acctune_launch(acctune_runner* run, struct acctune_site* site, int region, const struct acctune_order* order,
                   int item_count, int argument_count, ...);

/* host_data use_device. `inside` is as in acctune_argument. */
void* acctune_use_device(struct acctune_site* site, const char* name, const volatile void* address,
                         const volatile void* inside, int if_present);

/* The init, shutdown and set directives. The device type is its name as written, or null. */
void acctune_init(struct acctune_site* site, const char* device_type, int has_number, int number);
void acctune_shutdown(struct acctune_site* site, const char* device_type, int has_number, int number);
void acctune_set_device(struct acctune_site* site, const char* device_type, int has_number, int number);
void acctune_set_default_async(struct acctune_site* site, int queue);

#ifdef __cplusplus
}
#endif

#endif
