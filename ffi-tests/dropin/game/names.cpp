// How diagnostics name classes and methods. The program exports no symbols, as a game does not.

#include "rows.h"

using namespace GAME;

CHECK_MAIN

Node *new_node_without_rtti();
Node *new_hidden_node();

struct Hero : Node {
    void jump(float) {}
    void duck(float) { note("duck"); }
    virtual void think(float) { note("think"); }
};

struct Wizard : Hero {
    void think(float) { note("ponder"); }
};

struct Engine {
    virtual ~Engine() {}
    virtual void burn(float) {}
};

struct Rocket : Node, Engine {
    void burn(float) { note("burn"); }
};

namespace shop {
namespace keeper {
struct Till : Node {};
} // namespace keeper
template <class T> struct Shelf : Node {};
} // namespace shop

#define TWICE(word) PASTE(word, word)
#define PASTE(a, b) a##b
#define LONG_NAME TWICE(TWICE(TWICE(TWICE(Abcdefghij))))
struct LONG_NAME {
    template <int> struct Inner : Node {};
};

namespace {

struct Hidden : Node {};

void note_names(void *, const ccsched_entry_info *info) {
    note(std::string(info->target_name) + ": " + info->name);
}

std::string entries(Scheduler &s) {
    CHECK_EQ(ccsched_visit_entries(s.getCCSched(), note_names, NULL), CCSCHED_OK);
    return events();
}

// The class that a target is given, which must be the same from an update and from a timer.
std::string class_of(Node *node) {
    TimedStage s;
    schedule_update(s, node, 0, false);
    std::string name = entries(s);
    name.erase(name.find(": "));
    clear_all(s);
    schedule(s, selector(&Node::update), node, 1);
    CHECK_EQ(entries(s).find(name + ": "), 0);
    clear_all(s);
    node->release();
    return name;
}

} // namespace

TEST(targets_are_named_by_their_class) {
    CHECK_EQ(class_of(new Hero), "Hero");
    CHECK_EQ(class_of(new Rocket), "Rocket");
    CHECK_EQ(class_of(new shop::keeper::Till), "shop::keeper::Till");
    CHECK_EQ(class_of(new shop::Shelf<int>), "shop::Shelf<int>");
}

TEST(two_classes_with_one_name_are_numbered) {
    CHECK_EQ(class_of(new Hidden), "(anonymous namespace)::Hidden");
    CHECK_EQ(class_of(new_hidden_node()), "(anonymous namespace)::Hidden (2)");
    CHECK_EQ(class_of(new Hidden), "(anonymous namespace)::Hidden");
}

TEST(long_class_names_are_cut_short_and_still_differ) {
    const std::string first = class_of(new LONG_NAME::Inner<1>);
    CHECK_EQ(first.substr(0, 12), "AbcdefghijAb");
    CHECK_EQ(first.substr(first.size() - 3), "...");
    CHECK_EQ(class_of(new LONG_NAME::Inner<2>), first + " (2)");
}

TEST(a_class_compiled_without_rtti_stays_unnamed) {
    CHECK_EQ(class_of(new_node_without_rtti()), "");
}

TEST(nothing_is_named_until_it_is_asked_for) {
    Hero early, late;
    Stage s;
    schedule(s, selector(&Hero::jump), &early, 1);
    CHECK_EQ(entries(s), ": ");
    clear_all(s);
    ccsched_set_diagnostics(s.getCCSched(), CCSCHED_DIAGNOSE_NAMES);
    schedule(s, selector(&Hero::jump), &late, 1);
    CHECK_EQ(entries(s), "Hero: Hero::jump(float)");
}

TEST(each_method_of_a_class_has_a_row) {
    Hero first, second;
    TimedStage s;
    schedule_update(s, &first, 0, false);
    schedule(s, selector(&Hero::jump), &first, 0);
    schedule(s, selector(&Hero::jump), &second, 0);
    schedule(s, selector(&Hero::duck), &second, 0);
    CHECK_EQ(s.table(), "Hero: Hero::duck(float) | Hero: Hero::jump(float) | Hero: update");
}

TEST(a_virtual_method_is_named_by_the_code_that_runs) {
    Hero hero;
    Wizard wizard;
    Rocket rocket;
    TimedStage s;
    schedule(s, selector(&Hero::think), &hero, 0);
    schedule(s, selector(&Hero::think), &wizard, 0);
    schedule(s, selector<Rocket>(&Engine::burn), &rocket, 0);
    CHECK_EQ(s.table(), "Hero: Hero::think(float) | Rocket: Rocket::burn(float) | "
                        "Wizard: Wizard::think(float)");
}

TEST(each_script_handler_has_a_row) {
    Scripts scripts;
    TimedStage s;
    s.scheduleScriptFunc(1, 0, false);
    s.scheduleScriptFunc(2, 0, false);
    CHECK_EQ(s.table(), ": handler 1 | : handler 2");
}

#if COCOS == 3
TEST(a_struct_cast_to_ref_gets_no_class_whatever_it_begins_with) {
    static const void *const table[] = {"not a type", NULL};
    const void *const first_words[] = {NULL, "text", table + 1, &first_words};
    for (const void *word : first_words) {
        TimedStage s;
        s.schedule(selector(&Hero::jump), reinterpret_cast<Object *>(&word), 1, false);
        CHECK_EQ(entries(s), ": Hero::jump(float)");
    }
}
#endif
