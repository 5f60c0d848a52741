// Whatever bytes a key or a name has, it stays text in every output.
#include "rig.hpp"

namespace {

struct Case {
    std::string raw;
    std::string shown;
};

std::vector<Case> cases() {
    return {
        {"100%s%n%d{}", "100%s%n%d{}"},
        {"say \"hi\" 'you'", "say \"hi\" 'you'"},
        {"c:\\x41", "c:\\\\x41"},
        {"two\nlines\r\t", "two\\x0Alines\\x0D\\x09"},
        {"\x1b[2J\x7f", "\\x1B[2J\\x7F"},
        {"\xe7\x8c\xab \xf0\x9f\x90\x88", "\xe7\x8c\xab \xf0\x9f\x90\x88"},
        {"bad\xff\xc3(", "bad\\xFF\\xC3("},
        {"cut\xe7\x8c", "cut\\xE7\\x8C"},
        {"surrogate\xed\xa0\x80", "surrogate\\xED\\xA0\\x80"},
        {"overlong\xc0\xaf", "overlong\\xC0\\xAF"},
        {"c1\xc2\x9b", "c1\\xC2\\x9B"},
    };
}

void check_shown(const std::vector<std::string> &lines, size_t count, const std::string &shown) {
    CHECK_EQ(lines.size(), count);
    if (!contains(lines.back(), shown)) CHECK_EQ(lines.back(), shown);
    for (unsigned char byte : lines.back()) CHECK(byte >= 0x20 && byte != 0x7f && byte != 0xff);
}

enum class Place { key, name, target_name };

void check_everywhere(Place place, const std::string &raw, const std::string &shown) {
    Scene scene(CCSCHED_PROFILE_COCOS2);
    CHECK_OK(ccsched_set_diagnostics(scene.s, CCSCHED_DIAGNOSE_TRAPS | CCSCHED_DIAGNOSE_TIMINGS |
                                                  CCSCHED_DIAGNOSE_LEFTOVERS));
    auto desc = keyed(&scene.a, "key", every(1));
    if (place == Place::key)
        desc.selector = {CCSCHED_SELECTOR_KEY, nullptr, raw.data(), raw.size()};
    if (place == Place::name) desc.name = raw.c_str();
    if (place == Place::target_name) desc.target_name = raw.c_str();
    const auto timer = scene.add("t", desc);
    scene.start();
    CHECK_EQ(scene.tick(1), "t(1)");

    const bool of_target = place == Place::target_name;
    const auto entry = scene.entry(timer);
    CHECK_EQ(of_target ? entry.target_name : entry.name, shown);
    const auto row = scene.timings().at(0);
    CHECK_EQ(of_target ? row.target_name : row.name, shown);
    check_shown(scene.printed(ccsched_print_entries), 2, shown);
    check_shown(scene.printed(ccsched_print_timings), 2, shown);

    desc.repeat = 3;
    scene.add("ignored", desc);
    check_shown(scene.warnings(), 1, shown);
    scene.destroy();
    check_shown(scene.warnings(), 2, shown);
}

std::string shown_name(const std::string &raw) {
    Scene scene;
    return scene.entry(scene.add("t", named(raw.c_str(), nullptr, every(1)))).name;
}

std::string repeated(const std::string &part, size_t count) {
    std::string all;
    while (count--) all += part;
    return all;
}

} // namespace

TEST(awkward_keys_and_names_stay_text) {
    for (const Case &text : cases()) {
        for (Place place : {Place::key, Place::name, Place::target_name}) {
            check_everywhere(place, text.raw, text.shown);
        }
    }
    check_everywhere(Place::key, std::string("a\0b", 3), "a\\x00b");
}

TEST(a_long_name_is_cut_between_characters) {
    const std::string cat = "\xe7\x8c\xab";
    CHECK_EQ(shown_name(repeated("x", 127)), repeated("x", 127));
    CHECK_EQ(shown_name(repeated("x", 128)), repeated("x", 124) + "...");
    CHECK_EQ(shown_name(repeated(cat, 100)), repeated(cat, 41) + "...");
    CHECK_EQ(shown_name("x" + repeated("\xff", 100)), "x" + repeated("\\xFF", 30) + "...");
    check_everywhere(Place::key, repeated("x", CCSCHED_MAX_KEY_LENGTH), repeated("x", 124) + "...");
}

TEST(names_are_copied) {
    Scene scene;
    char name[] = "before";
    const auto timer = scene.add("t", named(name, name, keyed(&scene.a, name, every(1))));
    memset(name, 'x', sizeof name - 1);
    const auto info = scene.entry(timer);
    CHECK_EQ(std::string(info.name) + info.target_name, "beforebefore");
}
