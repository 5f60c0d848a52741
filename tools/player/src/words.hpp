// Reads the words of one line of a recording. C++98, without exceptions.

#ifndef CCSCHED_PLAYER_WORDS_HPP
#define CCSCHED_PLAYER_WORDS_HPP

#include "../../../include/ccsched/dropin/recording/spelling.hpp"

namespace ccsched_recording {

// Text from a recording, made fit for a message: in quotes, cut short, and only printable ASCII.
inline std::string in_quotes(const std::string &text, size_t longest = 40) {
    return spell_text(text.substr(0, longest), " #,~") + (text.size() > longest ? "..." : "");
}

inline bool parse_number(const std::string &digits, uint32_t &number) {
    uint64_t value = 0;
    for (size_t i = 0; i < digits.size(); ++i) {
        if (digits[i] < '0' || digits[i] > '9') return false;
        value = value * 10 + static_cast<uint64_t>(digits[i] - '0');
        if (value >> 32 != 0) return false;
    }
    number = static_cast<uint32_t>(value);
    return !digits.empty();
}

// A letter and a number, such as t12.
inline bool parse_id(const std::string &word, char letter, uint32_t &number) {
    return !word.empty() && word[0] == letter && parse_number(word.substr(1), number);
}

inline bool parse_hex(const std::string &digits, size_t length, uint32_t &number) {
    number = static_cast<uint32_t>(strtoul(digits.c_str(), NULL, 16));
    return digits.size() == length &&
           digits.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos;
}

// Removes a sign from the front of `word`, and returns whether it was a minus.
inline bool strip_sign(std::string &word) {
    const char first = word.c_str()[0];
    if (first == '-' || first == '+') word.erase(0, 1);
    return first == '-';
}

inline bool parse_unsigned_float(std::string word, float &value) {
    if (word == "nan" || word == "inf") {
        value = float_of(word == "nan" ? nan_bits : infinity_bits);
        return true;
    }
    long exponent = 0;
    const size_t e = word.find_first_of("eE");
    if (e != std::string::npos) {
        std::string power = word.substr(e + 1);
        const bool negative = strip_sign(power);
        uint32_t size = 0;
        if (!parse_number(power, size) || size > 9999) return false;
        exponent = negative ? -static_cast<long>(size) : static_cast<long>(size);
        word.erase(e);
    }
    const size_t point = word.find('.');
    if (point != std::string::npos) {
        word.erase(point, 1);
        exponent -= static_cast<long>(word.size() - point);
    }
    if (word.empty() || word.find_first_not_of("0123456789") != std::string::npos) return false;
    value = decimal_value(word, exponent);
    return true;
}

inline bool parse_float(std::string word, float &value) {
    const bool negative = strip_sign(word);
    if (!parse_unsigned_float(word, value)) return false;
    if (negative) value = with_one_nan(float_of(bits_of(value) | sign_bit));
    return true;
}

inline bool parse_priority(std::string word, uint32_t &bits) {
    const bool negative = strip_sign(word);
    if (!parse_number(word, bits) || bits > sign_bit - (negative ? 0 : 1)) return false;
    if (negative) bits = 0 - bits;
    return true;
}

inline bool parse_name(const std::string &word, Name &name) {
    name = make_name(word.c_str()[0] == 'h' ? Name::Script : Name::Post, 0);
    if (parse_id(word, 'h', name.owner) || parse_id(word, 'p', name.owner)) return true;
    const size_t dot = word.find('.');
    name.kind = Name::Target;
    if (!parse_id(word.substr(0, dot), 't', name.owner)) return false;
    if (dot == std::string::npos) return true;
    const std::string member = word.substr(dot + 1);
    name.kind = member == "update"         ? Name::Update
                : member.c_str()[0] == 's' ? Name::Method
                                           : Name::Key;
    return name.kind == Name::Update ||
           parse_id(member, name.kind == Name::Method ? 's' : 'k', name.selector);
}

inline bool parse_text(const std::string &word, std::string &bytes) {
    if (word.size() < 2 || word[0] != '"' || word[word.size() - 1] != '"') return false;
    for (size_t i = 1; i + 1 < word.size(); ++i) {
        uint32_t byte = static_cast<unsigned char>(word[i]);
        if (byte == '\\') {
            if (word[i + 1] != 'x' || !parse_hex(word.substr(i + 2, 2), 2, byte)) return false;
            i += 3;
        }
        bytes += static_cast<char>(byte);
    }
    return true;
}

// A line holds items with commas between them, and an item holds words.
class Words {
public:
    Words() : at_(NULL), end_(NULL) {}
    Words(const char *begin, const char *end) : at_(begin), end_(end) { skip_blanks(); }

    bool at_end_of_line() const { return at_ == end_; }
    bool at_end_of_item() const { return at_ == end_ || *at_ == ','; }

    // The next word of the item, which is empty at its end.
    std::string take() {
        const char *begin = at_;
        while (!at_end_of_item() && !is_blank(*at_)) ++at_;
        taken_.assign(begin, at_);
        skip_blanks();
        return taken_;
    }

    // Takes the next word only if it is this one.
    bool accept(const char *word) {
        const char *before = at_;
        if (take() == word) return true;
        at_ = before;
        return false;
    }

    // Moves on to the next item. Fails if this one has words left.
    bool end_item() {
        if (!take().empty()) return false;
        if (!at_end_of_line()) ++at_;
        skip_blanks();
        return true;
    }

    // The complaint about the word that was last taken.
    std::string expected(const std::string &what) const {
        return "expected " + what + ", found " + (taken_.empty() ? "nothing" : in_quotes(taken_));
    }

private:
    void skip_blanks() {
        while (at_ != end_ && is_blank(*at_)) ++at_;
    }

    const char *at_, *end_;
    std::string taken_;
};

} // namespace ccsched_recording

#endif
