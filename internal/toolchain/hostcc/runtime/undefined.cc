// The calls that the compiler's checks for undefined behaviour put in a module.
#include "sanitizer.h"

namespace gpujob {
namespace {

// As the compilers lay them out.
struct TypeDescription {
  unsigned short kind, info;
  char name[1];

  int bits() const { return 1 << (info >> 1); }
  // An integer wider than a register comes by its address.
  long long value(u64 passed) const {
    if (bits() > 64) return *reinterpret_cast<const long long*>(passed);
    const int spare_bits = 64 - bits();
    return info & 1 ? (long long)(passed << spare_bits) >> spare_bits : passed;
  }
};
struct Site {
  const char* file;
  unsigned line, column;
};
struct BoundsSite : Site {
  const TypeDescription *array, *index;
};
struct ArithmeticSite : Site {
  const TypeDescription* type;
};
struct AccessSite : Site {
  const TypeDescription* type;
  unsigned char alignment_bits;
};

// The first at each site, until gpujob takes them.
List<const Site*> overflowed;
List<Overflow> overflows;

void note_overflow(const ArithmeticSite* site, u64 left, char operation, u64 right) {
  // Poison is a large number, and its overflow is no fault of the arithmetic.
  if (!running || running->has_read_poison || !site->file) return;
  for (const Site* known : overflowed) {
    if (known == site) return;
  }
  const TypeDescription& type = *site->type;
  Overflow overflow{site->line, u64(type.bits()), u64(operation), operation == 'n' ? 0 : type.value(left), type.value(right)};
  snprintf(overflow.file, sizeof overflow.file, "%s", site->file);
  overflowed.add(site);
  overflows.add(overflow);
}

[[noreturn]] void fail_or_abort(FaultKind kind, u64 pc, const char* words) {
  if (running) fail(fault_here(kind, pc));
  fprintf(stderr, "%s in host code\n", words);
  abort();
}

[[noreturn]] void fail_division(u64 divisor, u64 pc) {
  if (divisor == 0) fail_or_abort(FaultKind::division_by_zero, pc, "integer division by zero");
  fail_or_abort(FaultKind::division_overflow, pc, "integer division overflows");
}

}  // namespace

// Gives the latest, or leaves its argument as it is.
EXPORT void gpujob_take_overflow(Overflow* taken) {
  overflowed.count = 0;
  if (overflows.count > 0) *taken = overflows[--overflows.count];
}

EXPORT void __ubsan_handle_add_overflow(const ArithmeticSite* site, u64 a, u64 b) { note_overflow(site, a, '+', b); }
EXPORT void __ubsan_handle_sub_overflow(const ArithmeticSite* site, u64 a, u64 b) { note_overflow(site, a, '-', b); }
EXPORT void __ubsan_handle_mul_overflow(const ArithmeticSite* site, u64 a, u64 b) { note_overflow(site, a, '*', b); }
EXPORT void __ubsan_handle_negate_overflow(const ArithmeticSite* site, u64 a) { note_overflow(site, 0, 'n', a); }

// Every module checks its divisors, since not every processor does.
EXPORT void __ubsan_handle_divrem_overflow(const ArithmeticSite* site, u64, u64 b) { fail_division(site->type->value(b), CALLER); }
EXPORT void __ubsan_handle_divrem_overflow_abort(const ArithmeticSite* site, u64, u64 b) { fail_division(site->type->value(b), CALLER); }

EXPORT void __ubsan_handle_missing_return(const Site*) {
  fail_or_abort(FaultKind::missing_return, CALLER, "a function ends without returning a value");
}

// The source's types say what must be aligned, so packed structs, memcpy and merged accesses never come here.
EXPORT void __ubsan_handle_type_mismatch_v1(const AccessSite* site, u64 address) {
  sanitizer::check_alignment(address, 1ull << site->alignment_bits, CALLER);
}

EXPORT void __ubsan_handle_out_of_bounds(const BoundsSite* site, u64 index) {
  if (!running) return;
  Fault fault = fault_here(FaultKind::index_out_of_bounds, CALLER);
  fault.value = site->index->value(index);
  snprintf(fault.text, sizeof fault.text, "%s", site->array->name);
  fail(fault);
}

}  // namespace gpujob
