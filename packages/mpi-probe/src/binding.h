// Puts the stand-ins between the program and its MPI library. The probe exports no name of MPI's, so the loader binds
// every caller as it would without it. Only an address that leads to the MPI library is then replaced: callers of a
// library of stubs keep theirs, and a program that asks whether MPI is there gets the true answer.

static const StandIn *stand_in_for(const char *name) {
  const char *plain = name + (name[0] == 'P');
  if (plain[0] != 'M' || plain[1] != 'P' || plain[2] != 'I') return NULL;
  for (size_t at = 0; at < sizeof stand_ins / sizeof *stand_ins; at++) {
    if (strcmp(stand_ins[at].name, name) == 0) return &stand_ins[at];
  }
  return NULL;
}

// The loader has made the whole pages of the RELRO segment read-only. A slot that cannot be written is left.
static void store(const Object *object, void **slot, void *value) {
  const ElfW(Phdr) *loaded = segment_at(object, PT_LOAD, (uintptr_t)slot);
  const ElfW(Phdr) *relro = segment_at(object, PT_GNU_RELRO, (uintptr_t)slot);
  if (!loaded || (loaded->p_flags & (PF_W | PF_X)) != PF_W) return;
  uintptr_t page_bytes = getpagesize(), page = (uintptr_t)slot & -page_bytes;
  int is_protected = relro && page + page_bytes <= object->base + relro->p_vaddr + relro->p_memsz;
  if (is_protected && mprotect((void *)page, page_bytes, PROT_READ | PROT_WRITE) != 0) return;
  __atomic_store_n(slot, value, __ATOMIC_RELEASE);
  if (is_protected) mprotect((void *)page, page_bytes, PROT_READ);
}

static void replace_slots(const Object *object, const ElfW(Rela) *relocations, size_t bytes, int may_be_lazy) {
  const ElfW(Sym) *symbols = dynamic_table(object, DT_SYMTAB);
  const char *names = dynamic_table(object, DT_STRTAB);
  for (size_t at = 0; at < bytes / sizeof *relocations; at++) {
    size_t symbol = ELF64_R_SYM(relocations[at].r_info);
    const StandIn *stand_in = symbol ? stand_in_for(names + symbols[symbol].st_name) : NULL;
    void **slot = (void **)(object->base + relocations[at].r_offset);
    void *real = stand_in && (uintptr_t)slot % sizeof *slot == 0 ? find_in(&library, stand_in->name) : NULL;
    if (!real) continue;
    // A slot that is bound at its first call still leads into its own object. Where it will lead is certain only if
    // nothing else has the name.
    int is_unbound = may_be_lazy && segment_at(object, PT_LOAD, (uintptr_t)*slot);
    if (*slot != real && !(is_unbound && find_everywhere(stand_in->name).count == 1)) continue;
    real_functions[stand_in->call][stand_in->form] = (Function)real;
    store(object, slot, stand_in->function);
  }
}

static int replace_in_listed(struct dl_phdr_info *info, size_t size, void *to_skip) {
  (void)size;
  if ((*(long long *)to_skip)-- > 0) return 0;
  Object object = object_of(info);
  replace_slots(&object, dynamic_table(&object, DT_RELA), dynamic_value(&object, DT_RELASZ), 0);
  if (dynamic_value(&object, DT_PLTREL) != DT_RELA) return 0;
  replace_slots(&object, dynamic_table(&object, DT_JMPREL), dynamic_value(&object, DT_PLTRELSZ), 1);
  return 0;
}

static int count_listed(struct dl_phdr_info *info, size_t size, void *count) {
  (void)info, (void)size;
  ++*(long long *)count;
  return 0;
}

// It runs as a callback, so that the loader's list is locked. New objects are at the end of that.
static int replace_in_new_objects(struct dl_phdr_info *first, size_t size, void *nothing) {
  (void)size, (void)nothing;
  static unsigned long long loads_seen = -1ull;
  if (first->dlpi_adds == loads_seen) return 1;
  long long to_skip = loads_seen - first->dlpi_adds;
  loads_seen = first->dlpi_adds;
  // Stubs have no profiling interface.
  Definitions found = find_everywhere("PMPI_Get_library_version");
  if (found.object.dynamic == library.dynamic) dl_iterate_phdr(count_listed, &to_skip);
  else library = found.object, to_skip = 0;
  if (found.count > 0) dl_iterate_phdr(replace_in_listed, &to_skip);
  return 1;
}

__attribute__((constructor)) static void notice_loads(void) {
  int saved_errno = errno;
  dl_iterate_phdr(replace_in_new_objects, NULL);
  errno = saved_errno;
}

// Each library's _init calls this if it exists, after the loader has bound it and before its constructors. So the
// probe hears of an MPI that an interpreter opens late. A program built with -pg has its own, which comes first.
void __gmon_start__(void) { notice_loads(); }
