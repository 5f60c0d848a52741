// Part of the drop-in scheduler, and no interface for games. C++98.
// Asks the platform which file and which symbol an address belongs to.

#ifndef CCSCHED_DROPIN_SYMBOLS_HPP
#define CCSCHED_DROPIN_SYMBOLS_HPP

#include "flag.hpp"

#include <set>
#include <stddef.h>
#include <stdint.h>
#include <string>

// On Linux, dladdr knows only exported functions, and a game exports none. So there the file's own
// symbol table is read.
#if defined(__linux__) && !defined(__ANDROID__)
#define CCSCHED_DROPIN_KNOWS_MODULES 1
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
#elif defined(__ANDROID__) || defined(__APPLE__) || defined(__FreeBSD__)
#define CCSCHED_DROPIN_KNOWS_MODULES 1
#include <dlfcn.h>
#else
#define CCSCHED_DROPIN_KNOWS_MODULES 0
#endif

namespace ccsched_dropin {

// A place in the program or in one of its shared libraries.
struct ModuleAddress {
    // NULL if the address lies in no module, and empty for the program itself on Linux.
    const char *path;
    uintptr_t offset;
};

#if defined(__linux__) && !defined(__ANDROID__)

inline int search_module(dl_phdr_info *module, size_t, void *wanted) {
    ModuleAddress &place = *static_cast<ModuleAddress *>(wanted);
    const uintptr_t offset = place.offset - module->dlpi_addr;
    for (size_t i = 0; i < module->dlpi_phnum; ++i) {
        const ElfW(Phdr) &segment = module->dlpi_phdr[i];
        if (segment.p_type != PT_LOAD || offset - segment.p_vaddr >= segment.p_memsz) continue;
        place.path = module->dlpi_name ? module->dlpi_name : "";
        place.offset = offset;
        return 1;
    }
    return 0;
}

inline ModuleAddress find_module(const void *address) {
    ModuleAddress place = {NULL, reinterpret_cast<uintptr_t>(address)};
    dl_iterate_phdr(search_module, &place);
    return place;
}

// An ELF file, mapped into memory. One that is missing or damaged has no symbols.
class ElfFile {
public:
    explicit ElfFile(const char *path) : bytes_(MAP_FAILED), size_(0) {
        const int file = open(path, O_RDONLY | O_CLOEXEC);
        if (file < 0) return;
        const off_t end = lseek(file, 0, SEEK_END);
        if (end > 0) bytes_ = mmap(NULL, static_cast<size_t>(end), PROT_READ, MAP_PRIVATE, file, 0);
        if (bytes_ != MAP_FAILED) size_ = static_cast<size_t>(end);
        close(file);
    }
    ~ElfFile() {
        if (size_) munmap(bytes_, size_);
    }

    // The symbol of the function that begins at `offset`, or else an empty string.
    std::string function_at(uintptr_t offset) const {
        const ElfW(Ehdr) *header = array<ElfW(Ehdr)>(0, 1);
        if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0) return "";
        const Section *sections = array<Section>(header->e_shoff, header->e_shnum);
        std::string found;
        for (size_t i = 0; sections && i < header->e_shnum && found.empty(); ++i) {
            const Section &table = sections[i];
            const bool has_symbols = table.sh_type == SHT_SYMTAB || table.sh_type == SHT_DYNSYM;
            if (has_symbols && table.sh_link < header->e_shnum) {
                found = search(table, sections[table.sh_link], offset);
            }
        }
        return found;
    }

private:
    typedef ElfW(Shdr) Section;
    typedef ElfW(Sym) Symbol;

    ElfFile(const ElfFile &);
    ElfFile &operator=(const ElfFile &);

    // NULL unless all of it lies in the file.
    template <class T> const T *array(size_t start, size_t count) const {
        if (start >= size_ || count > (size_ - start) / sizeof(T)) return NULL;
        return static_cast<const T *>(static_cast<void *>(static_cast<char *>(bytes_) + start));
    }

    std::string search(const Section &table, const Section &strings, uintptr_t offset) const {
        const size_t count = table.sh_size / sizeof(Symbol);
        const Symbol *symbols = array<Symbol>(table.sh_offset, count);
        const char *text = array<char>(strings.sh_offset, strings.sh_size);
        for (size_t i = 0; symbols && text && i < count; ++i) {
            const Symbol &symbol = symbols[i];
            if (symbol.st_value != offset || ELF32_ST_TYPE(symbol.st_info) != STT_FUNC) continue;
            if (symbol.st_name >= strings.sh_size) continue;
            const char *name = text + symbol.st_name;
            return std::string(name, strnlen(name, strings.sh_size - symbol.st_name));
        }
        return "";
    }

    void *bytes_;
    size_t size_;
};

// The mangled name of the function that begins at `code`, or else an empty string.
inline std::string symbol_at(const void *code) {
    const ModuleAddress place = find_module(code);
    if (!place.path) return "";
    return ElfFile(*place.path ? place.path : "/proc/self/exe").function_at(place.offset);
}

#elif CCSCHED_DROPIN_KNOWS_MODULES

inline ModuleAddress find_module(const void *address) {
    Dl_info info = Dl_info();
    const char *path = dladdr(address, &info) ? info.dli_fname : NULL;
    const uintptr_t base = reinterpret_cast<uintptr_t>(info.dli_fbase);
    const ModuleAddress place = {path, reinterpret_cast<uintptr_t>(address) - base};
    return place;
}

inline std::string symbol_at(const void *code) {
    Dl_info info = Dl_info();
    // For a function without a symbol, dladdr gives the nearest one before it.
    return dladdr(code, &info) && info.dli_sname && info.dli_saddr == code ? info.dli_sname : "";
}

#else

inline ModuleAddress find_module(const void *address) {
    const ModuleAddress place = {NULL, reinterpret_cast<uintptr_t>(address)};
    return place;
}

inline std::string symbol_at(const void *) { return ""; }

#endif

// False only if the platform can tell that the address holds neither code nor static data.
// For an address that does, dladdr searches all the module's symbols, so it is asked only once.
inline bool may_be_in_a_module(const void *address) {
    if (!CCSCHED_DROPIN_KNOWS_MODULES) return true;
    static Flag in_use;
    // It is never destroyed, since a scheduler may outlive every static object.
    static std::set<const void *> *known;
    {
        const SpinLock lock(in_use);
        if (!known) known = new std::set<const void *>();
        if (known->count(address) != 0) return true;
    }
    if (!find_module(address).path) return false;
    const SpinLock lock(in_use);
    known->insert(address);
    return true;
}

} // namespace ccsched_dropin

#endif
