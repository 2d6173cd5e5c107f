// Reads the dynamic sections of the program and its libraries. It asks the loader for nothing but their list, since
// dlopen would run the constructors of a library that is still being loaded.

typedef struct {
  uintptr_t base;
  const ElfW(Phdr) *headers;
  int header_count;
  const ElfW(Dyn) *dynamic;
} Object;

static Object object_of(const struct dl_phdr_info *info) {
  Object object = {info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum, NULL};
  for (int at = 0; at < object.header_count; at++) {
    if (object.headers[at].p_type == PT_DYNAMIC) object.dynamic = (void *)(object.base + object.headers[at].p_vaddr);
  }
  return object;
}

// 0 if it has no such entry.
static uintptr_t dynamic_value(const Object *object, ElfW(Sxword) tag) {
  for (const ElfW(Dyn) *entry = object->dynamic; entry && entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

// Some loaders add the base in place, and others do not.
static const void *dynamic_table(const Object *object, ElfW(Sxword) tag) {
  uintptr_t value = dynamic_value(object, tag);
  return (void *)(value && value < object->base ? object->base + value : value);
}

static const ElfW(Phdr) *segment_at(const Object *object, ElfW(Word) type, uintptr_t address) {
  for (int at = 0; at < object->header_count; at++) {
    const ElfW(Phdr) *header = &object->headers[at];
    if (header->p_type == type && address - (object->base + header->p_vaddr) < header->p_memsz) return header;
  }
  return NULL;
}

// The definitions of a name: more than one, if it has versions or is in several objects.
typedef struct {
  const char *name;
  int count;
  // Of the first. The address is NULL if only the loader can work it out.
  void *address;
  Object object;
} Definitions;

static void consider_symbol(const Object *object, size_t index, Definitions *found) {
  const ElfW(Sym) *symbol = (const ElfW(Sym) *)dynamic_table(object, DT_SYMTAB) + index;
  const char *names = dynamic_table(object, DT_STRTAB);
  if (symbol->st_shndx == SHN_UNDEF || strcmp(names + symbol->st_name, found->name) != 0 || found->count++ > 0) return;
  found->address = ELF64_ST_TYPE(symbol->st_info) == STT_GNU_IFUNC ? NULL : (void *)(object->base + symbol->st_value);
  found->object = *object;
}

static void search_gnu_hash(const Object *object, const uint32_t *table, Definitions *found) {
  uint32_t hash = 5381, bucket_count = table[0], first_hashed = table[1], filter_words = table[2];
  for (const char *letter = found->name; *letter; letter++) hash = hash * 33 + *letter;
  const uint32_t *buckets = (const uint32_t *)((const ElfW(Addr) *)(table + 4) + filter_words);
  for (uint32_t index = bucket_count ? buckets[hash % bucket_count] : 0; index != 0; index++) {
    uint32_t chained = buckets[bucket_count + index - first_hashed];
    if ((chained | 1) == (hash | 1)) consider_symbol(object, index, found);
    if (chained & 1) return;
  }
}

static void search_plain_hash(const Object *object, const Elf_Symndx *table, Definitions *found) {
  uint32_t hash = 0;
  for (const char *letter = found->name; *letter; letter++) {
    hash = (hash << 4) + *letter;
    hash = (hash ^ ((hash >> 24) & 0xf0)) & 0x0fffffff;
  }
  const Elf_Symndx *buckets = table + 2, *chains = buckets + table[0];
  for (size_t index = table[0] ? buckets[hash % table[0]] : 0; index != 0; index = chains[index]) {
    consider_symbol(object, index, found);
  }
}

static void search_object(const Object *object, Definitions *found) {
  const void *gnu = dynamic_table(object, DT_GNU_HASH), *plain = dynamic_table(object, DT_HASH);
  if (gnu) search_gnu_hash(object, gnu, found);
  else if (plain) search_plain_hash(object, plain, found);
}

static int search_listed(struct dl_phdr_info *info, size_t size, void *found) {
  (void)size;
  Object object = object_of(info);
  search_object(&object, found);
  return 0;
}

// In everything that is loaded, the program first.
static Definitions find_everywhere(const char *name) {
  Definitions found = {.name = name};
  dl_iterate_phdr(search_listed, &found);
  return found;
}

// NULL unless the object has exactly one.
static void *find_in(const Object *object, const char *name) {
  Definitions found = {.name = name};
  search_object(object, &found);
  return found.count == 1 ? found.address : NULL;
}
