#include "output.hpp"

#include <cerrno>
#include <cmath>
#include <cstring>

namespace replay {
namespace {

std::string format_seconds(float value) {
    // The sign of a NaN depends on the processor, and these words on the C library.
    if (std::isnan(value)) return "nan";
    if (std::isinf(value)) return value < 0 ? "-inf" : "inf";
    char digits[32];
    std::snprintf(digits, sizeof digits, "%.9g", double(value));
    std::string text = digits;
    // The old Windows runtime pads an exponent to three digits.
    const std::size_t e = text.find('e');
    if (e != std::string::npos && text.size() - e == 5) text.erase(e + 2, 1);
    return text;
}

} // namespace

Output &Output::text(const std::string &text) {
    buffer_ += text;
    return *this;
}

Output &Output::text(const char *text) {
    buffer_ += text;
    return *this;
}

Output &Output::number(std::uint64_t value) {
    char digits[20];
    std::size_t first = sizeof digits;
    do {
        digits[--first] = char('0' + value % 10);
        value /= 10;
    } while (value != 0);
    buffer_.append(digits + first, sizeof digits - first);
    return *this;
}

Output &Output::name(Name name) {
    switch (name.kind) {
    case Name::Update: return text("t").number(name.owner).text(".update");
    case Name::Function: return text("t").number(name.owner).text(".s").number(name.selector);
    case Name::Key: return text("t").number(name.owner).text(".k").number(name.selector);
    case Name::Script: return text("h").number(name.owner);
    case Name::Post: break;
    }
    return text("p").number(name.owner);
}

Output &Output::seconds(float value) {
    std::uint32_t bits = 0;
    std::memcpy(&bits, &value, sizeof bits);
    if (bits != last_bits_) {
        last_bits_ = bits;
        last_seconds_ = format_seconds(value);
    }
    return text(last_seconds_);
}

void Output::end_line() {
    buffer_ += '\n';
    if (buffer_.size() >= 65536) flush();
}

void Output::flush() {
    const bool written = std::fwrite(buffer_.data(), 1, buffer_.size(), file_) == buffer_.size();
    buffer_.clear();
    if (!written || std::fflush(file_) != 0) {
        throw Error(std::string("cannot write the trace: ") + std::strerror(errno));
    }
}

} // namespace replay
