// Reading and writing recordings, and the player's answers, on recordings written by hand.
#include "../../include/ccsched/dropin/recording/writer.hpp"
#include "../../tools/player/src/player.hpp"
#include "c_stage.hpp"
#include "check.h"

#include <random>

namespace {

using namespace ccsched_recording;

// Our scheduler, taken for a stock one.
class Stock : public CStage {
public:
    Stock() : CStage(0) {}
    bool is_stock() const override { return true; }
};

// As a 3.16 scheduler, whatever was recorded, but it ignores one kind of call.
class Deaf : public Stock {
public:
    explicit Deaf(uint32_t verb) : verb_(verb) {}
    const char *open(const Outline &recorded, const std::vector<std::string> &texts,
                     Audience &audience) override {
        Outline outline = recorded;
        outline.profile = cocos3;
        return CStage::open(outline, texts, audience);
    }
    bool perform(const Event &call) override { return call.verb != verb_ && CStage::perform(call); }

private:
    const uint32_t verb_;
};

// The verdict and the report, without the timings.
std::string answer(const std::string &text, Stage &&stage = CStage(0)) {
    const Report report = Player(text, stage, 2).play();
    return std::to_string(report.verdict) + ' ' + report.text.substr(0, report.text.find("micro"));
}

bool has(const std::string &text, const std::string &part) {
    if (text.find(part) != std::string::npos) return true;
    fprintf(stderr, "no '%s' in:\n%s", part.c_str(), text.c_str());
    return false;
}

std::string replaced(std::string text, const std::string &from, const std::string &to) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size()) {
        text.replace(at, from.size(), to);
    }
    return text;
}

std::string by_hand(const std::string &profile, const std::string &events) {
    return "recording 1\ntext k1 \"blink\"\ntext k2 \"Player\"\ntext k3 \"\"\nprofile " + profile +
           '\n' + events + "\nend\n";
}

std::string example() {
    return by_hand("cocos3", "update t1 0 as k2\n"
                             "timer t1.k1 0.5 forever 0 as k2\n"
                             "tick 0.25, call t1.update 0.25, return, done\n"
                             "tick 0.5, call t1.update 0.5, paused? t1 no, return\n"
                             "call t1.k1 0.5, return, done");
}

const char *const all_the_same = "0 6 calls in 2 frames, all the same\n"
                                 "(3 callbacks, and 3 calls into the scheduler)\n";

std::string with_checks(const std::string &text) {
    Sheet sheet;
    Lines lines(sheet);
    std::istringstream stream(text.substr(text.find('\n') + 1));
    for (std::string line; std::getline(stream, line);) lines.add(line);
    return sheet.text;
}

TEST(a_recording_that_matches_is_counted_and_timed) {
    CHECK_EQ(answer(example()), all_the_same);
    CHECK_EQ(answer(with_checks(example())), all_the_same);
    CStage stage(0);
    CHECK(has(Player(example(), stage, 1).play().text, "\nmicroseconds for each frame: median "));
    CHECK_EQ(counted(877347, "call") + counted(1000, "frame"), "877,347 calls1,000 frames");
}

TEST(the_first_difference_is_named) {
    const std::string timer = "t1.k1 (key \"blink\", \"Player\") is called with dt 0.5";
    CHECK_EQ(answer(example(), Deaf(Event::Timer)),
             "1 frame 2 differs, at line 10:\n  recorded: " + timer +
                 "\n  here:     the tick ends\nthe same before that: 5 calls in 1 frame\n"
                 "(2 callbacks, and 3 calls into the scheduler)\n");
    CHECK(has(answer(replaced(example(), "call t1.k1 0.5, return, ", "")),
              "  recorded: the tick ends\n  here:     " + timer));
    CHECK(has(answer(replaced(example(), "t1.update 0.25", "t1.update 0.25000003")),
              "dt 0.25000003\n  here:     t1.update (\"Player\") is called with dt 0.25\n"));
    CHECK(has(answer(replaced(example(), "t1 no", "t1 yes")),
              "t1 (\"Player\") is paused\n  here:     t1 (\"Player\") is not paused\n"));

    const std::string two = "update t1 0, update t2 5, pause-from 1";
    CHECK(has(answer(by_hand("cocos3", two + ", listed t2")), "all the same"));
    CHECK(has(answer(by_hand("cocos3", two + ", listed t1, listed t2")),
              "t1 is listed as paused\n  here:     it is not listed"));
    CHECK(has(answer(by_hand("cocos3", two + ", resume t2")), "here:     t2 is listed as paused"));
}

void check_on_purpose(const std::string &said, const char *why) {
    CHECK(has(said, "3 frame ") && has(said, " differs on purpose, at line ") && has(said, why));
}

TEST(differences_on_purpose_are_explained) {
    const std::string armed = "timer t1.s1 0.25 forever 0, tick 0, done\n";
    const std::string caught_up = armed + "tick 1, call t1.s1 0.25, untimer t1.s1, return, done";
    check_on_purpose(answer(by_hand("cocos3.8", caught_up), Deaf(Event::Untimer)), "catching up");
    CHECK(has(answer(by_hand("cocos3", caught_up), Deaf(Event::Untimer)), "1 frame 2 differs,"));

    const std::string refused = by_hand("cocos3", "tick nan, refused, done, tick 1, done");
    check_on_purpose(answer(refused, Stock()), "otherwise the same: 0 calls in 2 frames");
    CHECK(has(answer(refused), "all the same"));

    const std::string script = "script h1 0, timer t1.s1 1 0 0 paused, tick 1, done, tick 1\n"
                               "call h1 1, untimer t1.s1, paused? t1 no";
    check_on_purpose(answer(by_hand("cocos2", script), Deaf(Event::Untimer)), "its last timer");
    const std::string dying = "timer t1.k1 1 0 0, untimer t1.k1, destroy t1.k1, paused? ";
    check_on_purpose(answer(by_hand("cocos3", dying + "t1 yes"), Stock()), "in the middle of");
    CHECK(has(answer(by_hand("cocos3", dying + "t2 yes"), Stock()), "1 frame 1 differs,"));
    check_on_purpose(answer(by_hand("cocos2", "unscript h0"), Stock()), "before any exists");
    check_on_purpose(answer(by_hand("cocos3", "script h1 0, tick 1, done, tick 1, call h1 1\n"
                                              "clear-from 0, return, done"),
                            Stock()),
                     "freed memory");
    check_on_purpose(
        answer(by_hand("cocos3", "post p1, unpost, destroy p1, post p2, return"), Stock()),
        "deadlocks");
    check_on_purpose(answer(by_hand("cocos3", "max-dt 1, update t1 0, tick 2, call t1.update 1"),
                            Deaf(Event::MaxDt)),
                     "cure");
    check_on_purpose(answer(by_hand("cocos3", "timer t1.k3 0 0 0, untimer t1.k3, tick 1, done\n"
                                              "tick 1, done"),
                            Deaf(Event::Untimer)),
                     "key is empty");
}

TEST(a_spent_timer_is_excused_only_on_a_second_scheduler) {
    struct NeverEnds : Stock {
        bool perform(const Event &call) override {
            Event changed = call;
            if (call.verb == Event::Timer) changed.count = endless;
            return CStage::perform(changed);
        }
    };
    const std::string once = "timer t1.s1 0 0 0, tick 1, done\n"
                             "tick 1, call t1.s1 1, return, done, tick 1, done";
    check_on_purpose(answer(by_hand("cocos2", once), NeverEnds()), "never ends a finite timer");
    CHECK(has(answer(by_hand("cocos2", "director, " + once), NeverEnds()), "1 frame 3 differs,"));
}

TEST(axmol_may_visit_targets_in_another_order_but_must_make_the_same_calls) {
    const std::string start = "timer t1.s1 0 9 0, timer t2.s1 0 9 0, timer t2.s2 0 9 0\n"
                              "timer t3.s1 0 9 0, tick 1, done, tick 1, call t3.s1 1, return\n";
    const std::string rest = "call t2.s1 1, pause t4, return, call t2.s2 1, return\n"
                             "call t1.s1 1, return, done";
    const std::string said = answer(by_hand("axmol", start + rest), Deaf(Event::Close));
    check_on_purpose(said, "otherwise the same: 9 calls in 2 frames");
    const std::string wrong = replaced(rest, "t2.s2 1", "t2.s2 2");
    CHECK(has(answer(by_hand("axmol", start + wrong), Deaf(Event::Close)), "1 frame 2 differs on"));
}

TEST(a_destructor_makes_its_calls_even_at_another_moment) {
    const std::string events = "timer t1.k1 1 0 0, untimer t1.k1, destroy t1.k1\n"
                               "update t2 0 paused, return, paused? t2 yes";
    CHECK_EQ(answer(by_hand("cocos3", events)).find("moment"), std::string::npos);
    const std::string said = answer(by_hand("cocos3", events), Deaf(Event::Untimer));
    CHECK(has(said, "all the same") && has(said, "1 destructor that called the scheduler ran at"));
}

TEST(a_file_reads_the_same_however_it_was_saved) {
    for (const std::string &plain : {example(), with_checks(example())}) {
        for (const std::string &text :
             {replaced(plain, "\n", "\r\n"), replaced(plain, "\n", "\r"), "\xef\xbb\xbf" + plain,
              replaced(plain, "\n", " # remark\n\n\t"), replaced(plain, " ", " \t "),
              replaced(plain, ",", " , "), plain.substr(0, plain.size() - 1)}) {
            CHECK_EQ(answer(text), all_the_same);
        }
    }
}

TEST(a_recording_that_is_cut_anywhere_plays_up_to_the_cut) {
    const std::string whole = with_checks(example());
    for (size_t size = whole.find('\n'); size + 1 < whole.size(); ++size) {
        const std::string kept = whole.substr(0, size);
        const auto lines = std::count(whole.data(), whole.data() + size + 1, '\n');
        for (const std::string &text : {kept, kept + "\r\n", kept + std::string(9, '\0')}) {
            const std::string said = answer(text);
            CHECK(has(said, "all the same") && said[0] == '0');
            CHECK(has(said, "cut off after line " + std::to_string(lines) + ", and was played"));
        }
    }
    CHECK(has(answer(whole.substr(0, whole.find("call t1.k1"))), "0 5 calls in 1 frame, all"));
}

TEST(any_changed_byte_or_missing_line_is_reported_with_its_line) {
    const std::string whole = with_checks(example());
    const size_t last_line = whole.find("end ~");
    for (size_t at = 0; at < last_line; ++at) {
        std::string text = whole;
        text[at] = text[at] == '7' ? '8' : '7';
        const auto line = std::count(whole.data(), whole.data() + at, '\n') + 1;
        CHECK(has(answer(text), "2 line " + std::to_string(line) + ": "));
    }
    std::string text = whole;
    text.erase(text.find("update t1"), text.find("timer t1") - text.find("update t1"));
    CHECK(has(answer(text), "2 line 6: the recording is damaged"));
    CHECK(has(answer(whole + whole), "2 line 12: there is more after \"end\""));
}

TEST(a_file_that_cannot_be_played_gets_a_message_with_its_line) {
    const char *const files[][2] = {
        {"", "line 1: the file is empty"},
        {"\xff\xfer", "line 1: this is UTF-16"},
        {"profile cocos3\n", "line 1: expected \"recording\" and a version, found \"profile\""},
        {"#\nrecording 2 new ~what\n", "line 2: the recording has version 2, and this player"},
        {"recording 0\n", "line 1: expected a version"},
        {"recording 1\ntext k2 \"a\"\n", "line 2: expected k1"},
        {"recording 1\ntext k1 \"\\x4\"\n", "line 2: expected a text in quotes"},
        {"recording 1\ntick 1\n", "line 2: \"tick 1\" is out of place: each scheduler has one"},
        {"recording 1\nprofile native\n", "line 2: expected a cocos profile"},
    };
    for (const auto &file : files) CHECK(has(answer(file[0]), std::string("2 ") + file[1]));

    const char *const lines[][2] = {
        {"tock 1", "expected an event, found \"tock\""},
        {"\x1b[2J", "found \"\\x1b[2J\""},
        {"t1", "expected an event"},
        {"tick", "expected a number such as 0.25, found nothing"},
        {"tick 0x10", "found \"0x10\""},
        {"tick 1 2", "expected a comma or the end of the line, found \"2\""},
        {"update t1 2147483648", "expected a priority"},
        {"update t2 0", "skips a number"},
        {"update t0 0", "null pointer"},
        {"update t1 0 as k4", "not defined"},
        {"timer t1.k1 0 0 0", "cocos2 has none"},
        {"timer t1.update 0 0 0", "expected a timer"},
        {"call t1.update 1", "is out of place"},
        {"tick 1, return", "is out of place"},
        {"listed t1", "is out of place"},
        {"close, unpost", "comes after \"close\""},
    };
    for (const auto &line : lines) {
        const std::string said = answer(by_hand("cocos2", line[0]));
        CHECK(has(said, "2 line 6: ") && has(said, line[1]));
    }
    std::string deep;
    for (int i = 0; i <= 1000; ++i) deep += "tick 1,";
    CHECK(has(answer(by_hand("cocos2", deep)), "more than 1,000 deep"));
}

TEST(the_sheet_holds_every_event_as_soon_as_it_is_written) {
    const std::string source = example();
    const Recording recording(source);
    EventReader reader(recording, recording.schedulers().at(1));
    Sheet sheet;
    Lines lines(sheet);
    lines.text_number("blink");
    lines.text_number("Player");
    EventWriter writer(lines, 1);
    std::vector<Event> written;
    for (Event event = {}; reader.read(event);) {
        writer.write(event);
        written.push_back(event);
        const std::string padded = sheet.text + "    ";
        const Recording so_far(padded);
        EventReader again(so_far, so_far.schedulers().at(1));
        std::vector<Event> read;
        while (again.read(event)) read.push_back(event);
        CHECK(so_far.error().empty() && read == written);
    }
    CHECK_EQ(written.size(), 14);
}

TEST(the_callback_that_never_returned_is_named) {
    const std::string text = example().substr(0, example().rfind(", return, done")) + '\n';
    CHECK(has(answer(text), "cut off after line 10, and was played up to there\n"
                            "it ends inside t1.k1 (key \"blink\", \"Player\"), in frame 2\n"));
    CHECK(answer(replaced(example(), "end\n", "")).find("inside") == std::string::npos);
}

TEST(every_byte_of_a_key_survives) {
    std::string key;
    for (int byte = 0; byte < 256; ++byte) key += static_cast<char>(byte);
    Sheet sheet;
    Lines lines(sheet);
    CHECK_EQ(lines.text_number(key), 1);
    CHECK_EQ(lines.text_number(""), 2);
    CHECK_EQ(lines.text_number(key), 1);
    CHECK(Recording(sheet.text).texts() == std::vector<std::string>({"", key, ""}));
}

TEST(every_float_survives) {
    CHECK_EQ(spell_float(0.016667F) + ' ' + spell_float(1 / 60.F), "0.016667 0.016666668");
    CHECK_EQ(spell_float(100) + ' ' + spell_float(-1.5e20F), "100 -1.5e20");
    std::mt19937 dice(1); // NOLINT: a test must repeat
    std::vector<uint32_t> all = {0, 1, sign_bit, infinity_bits - 1, infinity_bits, nan_bits};
    while (all.size() < 20000) all.push_back(bits_of(with_one_nan(float_of(uint32_t(dice())))));
    for (const uint32_t bits : all) {
        float value = 0;
        CHECK(parse_float(spell_float(float_of(bits)), value));
        CHECK_EQ(bits_of(value), bits);
    }
}

} // namespace

CHECK_MAIN
