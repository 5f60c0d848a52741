// Part of the drop-in scheduler, and no interface for games. C++98.
// Turns types and functions into readable names. The library gathers timings by name, so each name
// is short enough to survive whole, and no two types or functions ever get the same one.

#ifndef CCSCHED_DROPIN_NAME_TABLE_HPP
#define CCSCHED_DROPIN_NAME_TABLE_HPP

#include "flag.hpp"
#include "symbols.hpp"

#include <map>
#include <sstream>
#include <stdlib.h>
#include <string.h>
#include <string>
#include <typeinfo>

#ifndef _MSC_VER
#include <cxxabi.h>
#endif

namespace ccsched_dropin {

inline void erase_all(std::string &text, const char *part) {
    for (size_t at = text.find(part); at != std::string::npos; at = text.find(part, at)) {
        text.erase(at, strlen(part));
    }
}

inline std::string demangle(const char *mangled) {
    std::string text = mangled;
#ifdef _MSC_VER
    erase_all(text, "class ");
    erase_all(text, "struct ");
    erase_all(text, " __ptr64");
#else
    int status = 0;
    char *readable = abi::__cxa_demangle(mangled, NULL, NULL, &status);
    if (readable) text = readable;
    free(readable);
#endif
    return text;
}

// Empties each pair of `open` and `close` brackets.
inline std::string without_brackets(const std::string &text, char open, char close) {
    std::string result;
    int depth = 0;
    for (size_t i = 0; i < text.size(); ++i) {
        if (text[i] == close && depth > 0) --depth;
        if (depth == 0) result += text[i];
        if (text[i] == open) ++depth;
    }
    return result;
}

// A long name loses its parameters, then its template arguments, and last its end. The limit
// leaves room in the library's 127 bytes for a number and the start of a key.
inline std::string shorten(std::string text) {
    const size_t longest = 90;
    if (text.size() > longest) erase_all(text, "(anonymous namespace)::");
    if (text.size() > longest) text = without_brackets(text, '(', ')');
    if (text.size() > longest) text = without_brackets(text, '<', '>');
    if (text.size() > longest) text.replace(longest - 3, std::string::npos, "...");
    return text;
}

class NameTable {
public:
    // What is named: a type_info or a function, and a number if that is not enough.
    typedef std::pair<const void *, size_t> Identity;

    // It is never destroyed, since a scheduler may outlive every static object.
    static NameTable &instance() {
        static NameTable *const table = new NameTable();
        return *table;
    }

    // NULL if it has no name yet. A name stays valid for ever.
    const char *find(const Identity &identity) {
        const SpinLock lock(in_use_);
        const Names::const_iterator known = names_.find(identity);
        return known == names_.end() ? NULL : known->second.c_str();
    }

    const char *add(const Identity &identity, const std::string &wanted) {
        const std::string text = shorten(wanted);
        const SpinLock lock(in_use_);
        std::string &name = names_[identity];
        if (name.empty()) {
            std::ostringstream numbered;
            numbered << text;
            if (++uses_[text] > 1) numbered << " (" << uses_[text] << ')';
            name = numbered.str();
        }
        return name.c_str();
    }

private:
    typedef std::map<Identity, std::string> Names;

    NameTable() : in_use_() {}

    Flag in_use_;
    Names names_;
    std::map<std::string, int> uses_;
};

// `type` may also be a pointer to the type that is meant. `slot`, unless it is 0, names a virtual
// method by its place in the class's table.
inline const char *type_name(const std::type_info &type, size_t slot = 0) {
    const NameTable::Identity identity(&type, slot);
    if (const char *known = NameTable::instance().find(identity)) return known;
    std::string text = demangle(type.name());
    text.erase(text.find_last_not_of(" *") + 1);
    std::ostringstream method;
    if (slot) method << "virtual method " << slot << " in ";
    return NameTable::instance().add(identity, method.str() + text);
}

// A function without a symbol is named by its file and offset, which addr2line can look up.
inline std::string describe_address(const void *code) {
    const ModuleAddress place = find_module(code);
    const std::string path = place.path ? place.path : "";
    std::ostringstream text;
    if (place.path) text << (path.empty() ? "program" : path.substr(path.rfind('/') + 1)) << '+';
    text << "0x" << std::hex << place.offset;
    return text.str();
}

inline const char *function_name(const void *code) {
    const NameTable::Identity identity(code, 0);
    if (const char *known = NameTable::instance().find(identity)) return known;
    std::string text = symbol_at(code);
    if (text.compare(0, 2, "_Z") == 0) text = demangle(text.c_str());
    erase_all(text, "non-virtual thunk to ");
    erase_all(text, "virtual thunk to ");
    return NameTable::instance().add(identity, text.empty() ? describe_address(code) : text);
}

} // namespace ccsched_dropin

#endif
