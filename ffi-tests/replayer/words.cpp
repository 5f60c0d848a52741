#include "words.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <limits>

namespace replay {
namespace {

bool is_blank(char c) { return c == ' ' || c == '\t'; }

Error expected(const std::string &what, const std::string &found) {
    return Error("expected " + what + ", found " + quoted(found));
}

bool parse_digits(const std::string &digits, std::uint64_t most, std::uint64_t &value) {
    value = 0;
    for (const char c : digits) {
        if (c < '0' || c > '9') return false;
        const auto digit = std::uint64_t(c - '0');
        if (digit > most || value > (most - digit) / 10) return false;
        value = value * 10 + digit;
    }
    return !digits.empty();
}

bool parse_id(const std::string &word, char letter, Id most, Id &id) {
    std::uint64_t value = 0;
    if (word.empty() || word[0] != letter || !parse_digits(word.substr(1), most, value)) {
        return false;
    }
    id = Id(value);
    // t01 would come back in the trace as t1.
    return word.size() == 2 || word[1] != '0';
}

bool parse_name(const std::string &word, Name &name) {
    name = Name{word[0] == 'h' ? Name::Script : Name::Post, 0, 0};
    if (parse_id(word, 'h', UINT32_MAX, name.owner)) return true;
    if (parse_id(word, 'p', UINT32_MAX, name.owner)) return true;
    const std::size_t dot = word.find('.');
    if (dot == std::string::npos) return false;
    if (!parse_id(word.substr(0, dot), 't', UINT32_MAX, name.owner)) return false;
    const std::string member = word.substr(dot + 1);
    name.kind = Name::Update;
    if (member == "update") return true;
    name.kind = Name::Function;
    if (parse_id(member, 's', function_selectors - 1, name.selector)) return true;
    name.kind = Name::Key;
    return parse_id(member, 'k', UINT32_MAX, name.selector);
}

std::string without_sign(const std::string &word) {
    return word.substr(word[0] == '-' || word[0] == '+' ? 1 : 0);
}

} // namespace

std::string quoted(const std::string &word) {
    const std::size_t longest = 40;
    std::string text = "'";
    for (const char c : word.substr(0, longest)) {
        char escape[8];
        std::snprintf(escape, sizeof escape, "\\x%02x", static_cast<unsigned char>(c));
        text += c >= ' ' && c <= '~' ? std::string(1, c) : escape;
    }
    return text + (word.size() > longest ? "...'" : "'");
}

Words::Words(const char *begin, const char *end) : at_(begin), end_(std::find(begin, end, '#')) {
    while (end_ != at_ && is_blank(end_[-1])) --end_;
    skip_blanks();
}

const char *Words::word_end() const { return std::find_if(at_, end_, is_blank); }

void Words::skip_blanks() { at_ = std::find_if_not(at_, end_, is_blank); }

std::string Words::word(const char *what) {
    if (empty()) throw Error(std::string("expected ") + what + ", found the end of the line");
    std::string text(at_, word_end());
    at_ += text.size();
    skip_blanks();
    return text;
}

bool Words::accept(const char *expected) {
    if (empty() || std::string(at_, word_end()) != expected) return false;
    word(expected);
    return true;
}

std::string Words::rest(const char *what) {
    std::string text = word(what);
    while (!empty()) text += " " + word(what);
    for (const char c : text) {
        if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') throw expected(what, text);
    }
    return text;
}

void Words::finish() {
    if (!empty()) throw expected("the end of the line", word(""));
}

double Words::number(const char *what) {
    const std::string text = word(what);
    std::string bare = without_sign(text);
    for (char &c : bare) c = c >= 'A' && c <= 'Z' ? char(c - 'A' + 'a') : c;
    // C libraries differ on these words and on hexadecimal, so strtod sees only plain decimals.
    const double infinity = std::numeric_limits<double>::infinity();
    if (bare == "nan") return std::numeric_limits<double>::quiet_NaN();
    if (bare == "inf" || bare == "infinity") return text[0] == '-' ? -infinity : infinity;
    char *end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    if (bare.find_first_not_of("0123456789.e+-") != std::string::npos || *end != '\0') {
        throw expected(std::string(what) + " (a number such as 0.25)", text);
    }
    return value;
}

std::uint64_t Words::count(const char *what, std::uint64_t least, std::uint64_t most) {
    const std::string text = word(what);
    std::uint64_t value = 0;
    if (parse_digits(text, most, value) && value >= least) return value;
    const std::string range = std::to_string(least) + " to " + std::to_string(most);
    throw expected(std::string(what) + " (a whole number, " + range + ")", text);
}

std::int32_t Words::priority() {
    const std::string text = word("a priority");
    const bool negative = text[0] == '-';
    std::uint64_t size = 0;
    if (!parse_digits(without_sign(text), std::uint64_t(INT32_MAX) + (negative ? 1 : 0), size)) {
        throw expected("a priority (a whole number, -2147483648 to 2147483647)", text);
    }
    return std::int32_t(negative ? -std::int64_t(size) : std::int64_t(size));
}

Name Words::owner(char letter, const char *what) {
    const std::string text = word(what);
    Name name = {letter == 't' ? Name::Update : letter == 'h' ? Name::Script : Name::Post, 0, 0};
    if (parse_id(text, letter, UINT32_MAX, name.owner)) return name;
    throw expected(std::string(what) + " such as " + letter + "1", text);
}

Name Words::timer() {
    const std::string text = word("a timer");
    Name name = {};
    if (parse_name(text, name) && (name.kind == Name::Function || name.kind == Name::Key)) {
        return name;
    }
    throw expected("a timer such as t1.s0 (up to s7) or t1.k0", text);
}

Name Words::callback() {
    const std::string text = word("a callback");
    Name name = {};
    if (parse_name(text, name)) return name;
    throw expected("a callback such as t1.update, t1.s0 (up to s7), t1.k0, h1 or p1", text);
}

} // namespace replay
