// How diagnostics name lambdas and other callables: different code never shares a row.

#include "rows.h"

#include <functional>

using namespace GAME;

void open_door() { note("open"); }
void close_door() { note("close"); }
void ring(int times) { note("ring", static_cast<float>(times)); }
void knock(int times) { note("knock", static_cast<float>(times)); }

struct Door : Node {
    void creak() { note("creak"); }
    void slam() { note("slam"); }
    virtual void lock() { note("lock"); }
    virtual void unlock() { note("unlock"); }

    void post_twice(Scheduler &s) {
        post(s, [] { note("first"); });
        post(s, [] { note("second"); });
    }
};

// Posts two callables twice each, as they are and then in a std::function.
template <class Callable> static std::string posted(Callable first, Callable second) {
    TimedStage s;
    post(s, first);
    post(s, second);
    post(s, std::function<void()>(first));
    post(s, std::function<void()>(second));
    CHECK_EQ(s.rows().size(), 2);
    return s.table();
}

TEST(a_posted_lambda_is_named_by_where_it_was_written) {
    Door door;
    TimedStage s;
    door.post_twice(s);
    door.post_twice(s);
    const std::vector<std::string> rows = s.rows();
    CHECK_EQ(rows.size(), 2);
    for (const std::string &row : rows) CHECK(contains(row, "Door::post_twice"));
}

TEST(a_posted_function_is_named) {
    CHECK_EQ(posted(&open_door, &close_door), ": close_door() | : open_door()");
}

TEST(a_bound_function_or_method_is_named) {
    Door door;
    CHECK_EQ(posted(std::bind(ring, 1), std::bind(knock, 2)), ": knock(int) | : ring(int)");
    CHECK_EQ(posted(std::bind(&Door::creak, &door), std::bind(&Door::slam, &door)),
             ": Door::creak() | : Door::slam()");
    const std::string table =
        posted(std::bind(&Door::lock, &door), std::bind(&Door::unlock, &door));
    CHECK(contains(table, "virtual method") && contains(table, "Door"));
}

#if COCOS == 3
// As Node::schedule does, these pass on a Node *.
struct Ticking : Node {
    void every_frame(Scheduler &s, const cocos2d::ccSchedulerFunc &callback,
                     const std::string &key = "tick") {
        s.schedule(callback, static_cast<Node *>(this), 0, false, key);
    }
};

struct Cat : Ticking {
    void start(Scheduler &s) {
        every_frame(s, [](float) { note("purr"); });
    }
    void purr(float) { note("purr"); }
    void hiss(float) { note("hiss"); }
};

struct Dog : Ticking {
    void start(Scheduler &s) {
        every_frame(s, [](float) { note("bark"); });
    }
};

TEST(a_lambda_is_named_by_its_target_its_place_and_its_key) {
    Cat cat, kitten;
    Dog dog;
    TimedStage s;
    cat.start(s);
    kitten.start(s);
    dog.start(s);
    const std::vector<std::string> rows = s.rows();
    CHECK_EQ(rows.size(), 2);
    CHECK(contains(rows[0], "Cat: Cat::start") && contains(rows[0], " [tick]"));
    CHECK(contains(rows[1], "Dog: Dog::start") && contains(rows[1], " [tick]"));
}

TEST(two_methods_under_one_key_have_two_rows) {
    Cat cat, kitten;
    TimedStage s;
    // This is what CC_CALLBACK_1 makes.
    cat.every_frame(s, std::bind(&Cat::purr, &cat, std::placeholders::_1));
    kitten.every_frame(s, std::bind(&Cat::hiss, &kitten, std::placeholders::_1));
    CHECK_EQ(s.table(), "Cat: Cat::hiss(float) [tick] | Cat: Cat::purr(float) [tick]");
}

TEST(no_key_can_make_two_lambdas_share_a_row) {
    const std::string key = std::string(1, '\0') + std::string(300, '\xff');
    Cat cat, kitten;
    TimedStage s;
    cat.every_frame(
        s, [](float) { note("one"); }, key);
    kitten.every_frame(
        s, [](float) { note("other"); }, key);
    CHECK_EQ(s.rows().size(), 2);
}

TEST(a_target_that_is_no_engine_object_is_never_read) {
    struct Unreadable;
    TimedStage s;
    // NOLINTBEGIN(performance-no-int-to-ptr): games do use numbers as targets
    s.schedule(nullptr, reinterpret_cast<void *>(1), 0, false, "untyped");
    s.schedule(nullptr, reinterpret_cast<Unreadable *>(2), 0, false, "typed");
    // NOLINTEND(performance-no-int-to-ptr)
    const std::vector<std::string> rows = s.rows();
    CHECK_EQ(rows.at(0), ": untyped");
    CHECK(contains(rows.at(1), "Unreadable: typed"));
}
#endif
