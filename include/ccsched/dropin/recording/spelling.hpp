// How events are written as text, the same in every locale. The player reads by the same tables,
// and so does the replayer of the traces. C++98.

#ifndef CCSCHED_RECORDING_SPELLING_HPP
#define CCSCHED_RECORDING_SPELLING_HPP

#include "event.hpp"

#include <stdio.h>
#include <stdlib.h>
#include <string>

namespace ccsched_recording {

// An event is its word and then one field for each letter:
//   T  a target     M  a timer      H  a script entry    P  a post     C  any callback
//   X  any name     s  seconds      d  a delay           r  a repeat count
//   i  a priority   n  a number     f  a profile         y  yes or no
// and these, which may be left out:
//   p  "paused"     q  "quirks N"   l  "as kN"           c  seconds, unless the name is a post
struct Syntax {
    const char *word;
    const char *fields;
};

inline const Syntax &syntax_of(uint32_t verb) {
    static const Syntax table[Event::VerbCount] = {
        {"profile", "fq"}, {"director", ""},     {"cures", "n"},      {"max-dt", "s"},
        {"close", ""},     {"timer", "Msrdpl"},  {"untimer", "M"},    {"update", "Tipl"},
        {"unupdate", "T"}, {"clear", "T"},       {"clear-from", "i"}, {"pause", "T"},
        {"resume", "T"},   {"pause-from", "i"},  {"script", "Hspl"},  {"unscript", "H"},
        {"post", "Pl"},    {"unpost", ""},       {"scale", "s"},      {"tick", "s"},
        {"paused?", "Ty"}, {"scheduled?", "My"}, {"listed", "T"},     {"refused", ""},
        {"call", "Cc"},    {"destroy", "X"},     {"return", ""},      {"throw", ""},
        {"done", ""},
    };
    return table[verb];
}

inline bool parse_verb(const std::string &word, uint32_t &verb) {
    for (verb = 0; verb < Event::VerbCount; ++verb) {
        if (word == syntax_of(verb).word) return true;
    }
    return false;
}

// NULL for a number that is no profile.
inline const char *profile_word(uint32_t profile) {
    switch (profile) {
    case cocos2: return "cocos2";
    case cocos3: return "cocos3";
    case cocos3_0: return "cocos3.0";
    case cocos3_2: return "cocos3.2";
    case cocos3_8: return "cocos3.8";
    case cocos3_15: return "cocos3.15";
    case axmol: return "axmol";
    default: return NULL;
    }
}

inline bool parse_profile(const std::string &word, uint32_t &profile) {
    for (profile = 0; profile <= axmol; ++profile) {
        if (profile_word(profile) && word == profile_word(profile)) return true;
    }
    return false;
}

inline std::string spell_number(uint64_t value) {
    char digits[20];
    char *first = digits + sizeof digits;
    do {
        *--first = static_cast<char>('0' + value % 10);
        value /= 10;
    } while (value != 0);
    return std::string(first, digits + sizeof digits);
}

inline std::string spell_signed(int64_t value) {
    return (value < 0 ? "-" : "") + spell_number(static_cast<uint64_t>(value < 0 ? -value : value));
}

// Digit 0 is the lowest.
inline char hex_digit(uint32_t value, int digit) {
    return "0123456789abcdef"[value >> (4 * digit) & 15];
}

inline std::string spell_hex(uint32_t value, int digits) {
    std::string text;
    while (digits-- > 0) text += hex_digit(value, digits);
    return text;
}

// `digits` times ten to the `exponent`. There is no decimal point for a locale to disagree about.
inline float decimal_value(const std::string &digits, long exponent) {
    const double value = strtod((digits + 'e' + spell_signed(exponent)).c_str(), NULL);
    // The first double that rounds to an infinite float.
    return value < 3.4028235677973366e38 ? static_cast<float>(value) : float_of(infinity_bits);
}

// Puts the decimal point into `digits`, whose first stands for ten to the `exponent`.
inline std::string spell_decimal(std::string digits, long exponent) {
    digits.erase(digits.find_last_not_of('0') + 1);
    const bool plain = exponent >= -5 && exponent < 9;
    if (plain && exponent < 0) return "0." + std::string(size_t(-exponent - 1), '0') + digits;
    const size_t whole = plain ? size_t(exponent) + 1 : 1;
    if (digits.size() > whole) {
        digits.insert(whole, ".");
    } else {
        digits.resize(whole, '0');
    }
    return plain ? digits : digits + 'e' + spell_signed(exponent);
}

// As few digits as give the same float back.
inline std::string spell_float(float value) {
    const uint32_t size = bits_of(value) & ~sign_bit;
    if (size > infinity_bits) return "nan";
    const std::string sign = bits_of(value) == size ? "" : "-";
    if (size == infinity_bits || size == 0) return sign + (size == 0 ? "0" : "inf");
    for (int decimals = 5;; ++decimals) {
        char printed[64];
#if defined(_MSC_VER) && _MSC_VER < 1900
        sprintf_s(printed, "%.*e", decimals, static_cast<double>(float_of(size)));
#else
        snprintf(printed, sizeof printed, "%.*e", decimals, static_cast<double>(float_of(size)));
#endif
        const char *e = strrchr(printed, 'e');
        const std::string digits = printed[0] + std::string(e - decimals, e);
        const long exponent = strtol(e + 1, NULL, 10);
        if (decimals == 8 || bits_of(decimal_value(digits, exponent - decimals)) == size) {
            return sign + spell_decimal(digits, exponent);
        }
    }
}

// Any bytes as one word in quotes. `also_plain` names punctuation that need not be escaped.
inline std::string spell_text(const std::string &bytes, const char *also_plain = "") {
    std::string text = "\"";
    for (size_t i = 0; i < bytes.size(); ++i) {
        const unsigned char c = static_cast<unsigned char>(bytes[i]);
        const bool plain =
            c >= ' ' && c <= '~' && (!strchr(" \"\\#,~", c) || strchr(also_plain, c));
        text += plain ? std::string(1, bytes[i]) : "\\x" + spell_hex(c, 2);
    }
    return text + '"';
}

inline std::string spell_name(const Name &name) {
    const std::string owner = spell_number(name.owner);
    switch (name.kind) {
    case Name::Update: return 't' + owner + ".update";
    case Name::Method: return 't' + owner + ".s" + spell_number(name.selector);
    case Name::Key: return 't' + owner + ".k" + spell_number(name.selector);
    case Name::Script: return 'h' + owner;
    case Name::Post: return 'p' + owner;
    default: return 't' + owner;
    }
}

// Empty if the field is left out.
inline std::string spell_field(char field, const Event &event) {
    switch (field) {
    case 's': return spell_float(event.seconds);
    case 'c': return event.name.kind == Name::Post ? "" : spell_float(event.seconds);
    case 'd': return spell_float(event.delay);
    case 'r': return event.count == endless ? "forever" : spell_number(event.count);
    case 'i': return spell_signed(event.priority());
    case 'n': return spell_number(event.count);
    case 'f': return profile_word(event.count);
    case 'y': return event.flags ? "yes" : "no";
    case 'p': return event.flags ? "paused" : "";
    case 'q': return event.flags ? "quirks " + spell_number(event.flags) : "";
    case 'l': return event.label ? "as k" + spell_number(event.label) : "";
    default: return spell_name(event.name);
    }
}

inline std::string spell_event(const Event &event) {
    const Syntax &syntax = syntax_of(event.verb);
    std::string text = syntax.word;
    for (const char *field = syntax.fields; *field; ++field) {
        const std::string word = spell_field(*field, event);
        if (!word.empty()) text += ' ' + word;
    }
    return text;
}

inline bool is_blank(char c) { return c == ' ' || c == '\t'; }

// The check at the end of a line: FNV-1a of its words, folded to 16 bits. It starts from the check
// of the line before, so a line that is missing or out of order shows too.
inline uint32_t first_hash(uint32_t previous_check) { return 2166136261U ^ previous_check; }
inline uint32_t check_of(uint32_t hash) { return (hash ^ hash >> 16) & 0xffff; }

inline uint32_t hash_words(uint32_t hash, const char *begin, const char *end) {
    const uint32_t prime = 16777619U;
    for (const char *at = begin; at != end; ++at) {
        if (is_blank(*at)) continue;
        hash = (hash ^ static_cast<unsigned char>(*at)) * prime;
        const bool ends_word = at + 1 == end || is_blank(at[1]) || at[1] == ',' || *at == ',';
        if (ends_word) hash = (hash ^ ' ') * prime;
    }
    return hash;
}

} // namespace ccsched_recording

#endif
