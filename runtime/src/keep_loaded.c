// Keeps a library mapped for good, since the kernel holds pointers into it.
#include <rseqcc/detail/abi.h>

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <stdbool.h>
#include <sys/auxv.h>

// Before glibc 2.34, a program without libdl cannot unload anything.
#pragma weak dlsym

struct search {
  uintptr_t address;
  bool loaded_at_start; // true of the objects seen so far
  const char *name;     // of the object to keep, if it could be unloaded
};

static bool contains(const struct dl_phdr_info *object, uintptr_t address) {
  for (size_t i = 0; i < object->dlpi_phnum; ++i) {
    const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
    if (segment->p_type == PT_LOAD &&
        address - object->dlpi_addr - segment->p_vaddr < segment->p_memsz)
      return true;
  }
  return false;
}

// Objects come in the order of loading, so those from the program to the
// dynamic linker can never be unloaded. Leaving them alone matters, because
// dlopen may call malloc, and they include any preloaded allocator.
static int visit(struct dl_phdr_info *object, size_t size, void *state) {
  (void)size;
  struct search *search = state;
  const uintptr_t linker = getauxval(AT_BASE);
  const bool is_program = (uintptr_t)object->dlpi_phdr == getauxval(AT_PHDR);
  if (is_program)
    search->loaded_at_start = linker != 0;
  else if (object->dlpi_addr == linker)
    search->loaded_at_start = false;
  if (!contains(object, search->address))
    return 0;
  if (!is_program && !search->loaded_at_start)
    search->name = object->dlpi_name;
  return 1;
}

void rseqcc_detail_keep_loaded(const void *address) {
  const int saved_errno = errno;
  struct search search = {.address = (uintptr_t)address};
  dl_iterate_phdr(visit, &search);
  if (search.name && dlsym) {
    // Naming dlopen would make the linker warn in every static program.
    void *(*open_library)(const char *, int) =
        (void *(*)(const char *, int))dlsym(RTLD_DEFAULT, "dlopen");
    if (open_library)
      open_library(search.name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
  }
  errno = saved_errno;
}
