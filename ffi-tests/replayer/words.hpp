// The words of one line, taken one at a time as what the command expects there.
#ifndef CCSCHED_REPLAYER_WORDS_HPP
#define CCSCHED_REPLAYER_WORDS_HPP

#include "backend.hpp"

#include <string>

namespace replay {

// Each method throws Error if the word is missing or is something else. `what` names the word.
class Words {
public:
    Words(const char *begin, const char *end);

    bool empty() const { return at_ == end_; }
    std::string word(const char *what);
    // Takes the next word only if it is this one.
    bool accept(const char *expected);
    // All that is left, which must be printable.
    std::string rest(const char *what);
    void finish();

    double number(const char *what);
    std::uint64_t count(const char *what, std::uint64_t least, std::uint64_t most);
    std::int32_t priority();
    // tN, hN or pN, as `letter` says.
    Name owner(char letter, const char *what);
    Name timer();
    Name callback();

private:
    const char *word_end() const;
    void skip_blanks();

    const char *at_;
    const char *end_;
};

// A word fit for a message: in quotes, cut short, and with only printable ASCII.
std::string quoted(const std::string &word);

} // namespace replay

#endif
