// What the full interface can say: selectors, script ids, handles and older structs.
#include "rig.hpp"

#include <cstddef>
#include <set>

namespace {

Probe &add_timer(Rig &rig, void *target, const char *name, ccsched_selector selector) {
    Probe &probe = rig.probe(name);
    ccsched_timer_desc desc = Rig::timer_desc(target, probe);
    desc.selector = selector;
    CHECK_OK(Rig::submit(rig, desc));
    return probe;
}

ccsched_status add_script(Rig &rig, uint32_t id) {
    ccsched_script_desc desc = Rig::script_desc(rig.probe("h" + std::to_string(id)));
    desc.id = id;
    return Rig::submit(rig, desc);
}

void check_stale(Rig &rig, ccsched_handle handle) {
    auto info = sized<ccsched_entry_info>();
    const std::string before = rig.state();
    CHECK_EQ(ccsched_get_entry(rig, handle, &info), CCSCHED_NOT_FOUND);
    CHECK_EQ(ccsched_pause_entry(rig, handle), CCSCHED_NOT_FOUND);
    CHECK_EQ(ccsched_resume_entry(rig, handle), CCSCHED_NOT_FOUND);
    CHECK_EQ(ccsched_restart_entry(rig, handle), CCSCHED_NOT_FOUND);
    CHECK_EQ(ccsched_set_interval(rig, handle, 1), CCSCHED_NOT_FOUND);
    CHECK_EQ(ccsched_cancel(rig, handle), CCSCHED_NOT_FOUND);
    CHECK_EQ(rig.state(), before);
    CHECK(rig.log.empty());
}

} // namespace

TEST_PROFILES(selectors_match_only_in_kind_length_and_every_byte) {
    Rig rig(profile);
    Node *node = rig.node();
    const ccsched_callback function = do_nothing;
    const std::string member(24, '\0');
    const std::string other_member = member.substr(1) + '\1';
    const std::string keys[] = {"", "a", {"a\0", 2}, {"a\0b", 3}, "\xff\xfe", member};
    std::vector<ccsched_selector> selectors = {
        {CCSCHED_SELECTOR_FUNCTION, function, nullptr, 0},
        {CCSCHED_SELECTOR_MEMBER, nullptr, &function, sizeof function},
        {CCSCHED_SELECTOR_KEY, nullptr, &function, sizeof function},
        {CCSCHED_SELECTOR_MEMBER, nullptr, member.data(), 24},
        {CCSCHED_SELECTOR_MEMBER, nullptr, member.data(), 16},
        {CCSCHED_SELECTOR_MEMBER, nullptr, other_member.data(), 24}};
    for (const std::string &text : keys) selectors.push_back(key(text));
    for (const ccsched_selector &selector : selectors) add_timer(rig, node, "t", selector);

    for (size_t i = 0; i < selectors.size(); ++i) {
        ccsched_handle found = {};
        CHECK_EQ(ccsched_find_timer_ex(rig, rig.node(), &selectors[i], &found), CCSCHED_NOT_FOUND);
        CHECK_OK(ccsched_find_timer_ex(rig, node, &selectors[i], &found));
        CHECK(memcmp(&found, &rig.probes[i].handle, sizeof found) == 0);
        CHECK_EQ(rig.probes[i].deaths, 0);
        CHECK_OK(ccsched_unschedule_timer_ex(rig, node, &selectors[i]));
        CHECK_EQ(rig.probes[i].deaths, 1);
        CHECK_EQ(ccsched_find_timer_ex(rig, node, &selectors[i], &found), CCSCHED_NOT_FOUND);
    }
}

TEST_PROFILES(a_key_is_copied) {
    for (const size_t length : {1, 15, 16, 17, 24, 25, 1000}) {
        Rig rig(profile);
        Node *node = rig.node();
        const std::string original(length, 'a');
        std::string buffer = original;
        add_timer(rig, node, "t", key(buffer));
        buffer.back() = 'b';
        const ccsched_selector changed = key(buffer), same = key(original);
        CHECK_EQ(ccsched_find_timer_ex(rig, node, &changed, nullptr), CCSCHED_NOT_FOUND);
        CHECK_OK(ccsched_find_timer_ex(rig, node, &same, nullptr));
    }
}

TEST_PROFILES(timers_without_a_selector_never_replace_each_other) {
    Rig rig(profile);
    Node *node = rig.node();
    add_timer(rig, node, "a", {});
    add_timer(rig, node, "b", {});
    rig.tick();
    CHECK_EQ(rig.tick(), "a b");
}

TEST_PROFILES(a_callback_without_a_context_gets_the_target) {
    long target = 0, context = 0;
    Rig rig(profile, Rig::no_holds);
    auto desc = sized<ccsched_update_desc>();
    desc.callback = count_call;
    desc.target = &target;
    CHECK_OK(ccsched_schedule_update_ex(rig, &desc, nullptr));
    rig.tick();
    CHECK_OK(ccsched_unschedule_update(rig, &target));
    desc.context = &context;
    CHECK_OK(ccsched_schedule_update_ex(rig, &desc, nullptr));
    rig.tick();
    CHECK(target == 1 && context == 1);
}

TEST_PROFILES(the_host_may_choose_a_script_id) {
    Rig rig(profile);
    CHECK_OK(add_script(rig, 2));
    CHECK_EQ(rig.probes.back().script_id, 2);
    CHECK_EQ(add_script(rig, 2), CCSCHED_ALREADY_EXISTS);
    CHECK(rig.probes.back().script_id == 0 && rig.probes.back().deaths == 1);
    rig.tick();
    CHECK_EQ(rig.tick(), "h2");
    CHECK_OK(ccsched_unschedule_script(rig, 2));
    CHECK_EQ(rig.tick(), "");
}

TEST_PROFILES(given_script_ids_avoid_chosen_ones_and_zero) {
    Rig rig(profile);
    std::set<uint32_t> ids = {0};
    for (const uint32_t id : {2U, 0U, 0U, 0U, UINT32_MAX - 1, 0U, 0U, 0U}) {
        CHECK_OK(add_script(rig, id));
        CHECK(ids.insert(rig.probes.back().script_id).second);
    }
}

TEST_PROFILES(a_stale_handle_misses_whatever_takes_its_place) {
    for (const Kind kind : all_kinds) {
        const Note note(name_of(kind));
        Rig rig(profile);
        Node *node = rig.node();
        const ccsched_handle old = rig.add(kind, node, "x").handle;
        CHECK_OK(ccsched_cancel(rig, old));
        check_stale(rig, old);
        rig.tick();
        for (const Kind next : all_kinds) rig.add(next, node, "x");
        check_stale(rig, old);
    }
}

TEST_PROFILES(a_handle_that_was_never_given_out_is_stale) {
    Rig rig(profile);
    for (const Kind kind : all_kinds) rig.add(kind, rig.node(), "x");
    check_stale(rig, {});
    check_stale(rig, {UINT64_MAX, UINT32_MAX, UINT32_MAX});
    for (const Probe &probe : rig.probes) {
        check_stale(rig,
                    {probe.handle.generation + 1000, probe.handle.index, probe.handle.revision});
        check_stale(rig, {probe.handle.generation, 1U << 30, probe.handle.revision});
    }
}

TEST_PROFILES(a_short_list_for_pausing_pauses_nothing) {
    Rig rig(profile);
    Node *a = rig.node(), *b = rig.node();
    rig.update(a, "a");
    rig.update(b, "b");
    void *list[3] = {};
    size_t count = 0;
    CHECK_EQ(ccsched_pause_from(rig, 0, list, 1, &count), CCSCHED_BUFFER_TOO_SMALL);
    CHECK(count == 2 && !list[1] && rig.log.empty());
    CHECK_EQ(rig.tick(), "a b");
    CHECK_OK(ccsched_pause_from(rig, 0, list, 2, &count));
    CHECK(count == 2 && std::set<void *>(list, list + 3) == std::set<void *>({a, b, nullptr}));
    CHECK_EQ(rig.tick(), "");
}

TEST_PROFILES(what_a_shorter_struct_lacks_is_not_read) {
    Rig rig(profile);
    ccsched_update_desc desc = Rig::update_desc(rig.node(), rig.probe("short"), 5);
    desc.flags = UINT32_MAX;
    desc.size = offsetof(ccsched_update_desc, priority);
    rig.update(rig.node(), "later", 1);
    CHECK_OK(Rig::submit(rig, desc));
    CHECK_EQ(rig.tick(), "short later");
}

TEST_PROFILES(what_a_shorter_struct_lacks_is_not_written) {
    Rig rig(profile);
    Node *node = rig.node();
    ccsched_entry_info info = {};
    info.size = offsetof(ccsched_entry_info, name);
    info.name[0] = '?';
    CHECK_OK(ccsched_get_entry(rig, rig.update(node, "name").handle, &info));
    CHECK(info.size == offsetof(ccsched_entry_info, name) && info.target == node);
    CHECK_EQ(info.name[0], '?');
}

TEST_PROFILES(schedulers_share_nothing_and_one_may_tick_another) {
    Node node;
    Rig outer(profile), inner(profile);
    inner.update(&node, "inner");
    outer.update(&node, "outer").on_call = [&] { CHECK_EQ(inner.tick(), "inner"); };
    CHECK_OK(ccsched_set_time_scale(inner, CCSCHED_DEFAULT_CLOCK, 2));
    CHECK_EQ(outer.tick(), "outer");
    CHECK(outer.probes[0].dt == 0.25F && inner.probes[0].dt == 0.5F);
    CHECK_OK(ccsched_clear_target(outer, &node));
    CHECK_EQ(inner.tick(), "inner");
}

TEST_PROFILES(a_timer_is_found_by_its_function) {
    Rig rig(profile, Rig::no_holds);
    ccsched_handle handle = {};
    CHECK_OK(ccsched_schedule_timer(rig, address(1), do_nothing, 1, 0, 0));
    CHECK_EQ(ccsched_find_timer(rig, address(1), count_call, &handle), CCSCHED_NOT_FOUND);
    CHECK_EQ(ccsched_find_timer(rig, address(1), nullptr, &handle), CCSCHED_INVALID_ARGUMENT);
    CHECK_OK(ccsched_find_timer(rig, address(1), do_nothing, &handle));
    CHECK_OK(ccsched_cancel(rig, handle));
    CHECK_EQ(ccsched_find_timer(rig, address(1), do_nothing, nullptr), CCSCHED_NOT_FOUND);
}
